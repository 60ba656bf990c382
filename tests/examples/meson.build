if with_command
  unsanitised_scripts += 'examples/test_ci'
endif
if not chipmunk_library.found()
  subdir_done()
endif

spaces_dep = declare_dependency(sources: 'spaces.c', dependencies: chipmunk_example_dep)
foreach name : ['bodies', 'contacts', 'errors', 'joints', 'scenes']
  programs += {'examples/test_chipmunk_' + name: [spaces_dep]}
endforeach
scripts += 'examples/test_chipmunk_compare'
helpers += examples['chipmunk_compare']
