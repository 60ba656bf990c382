scripts += ['cli/test_rough_edges', 'cli/test_command', 'cli/test_verdicts']
scripts += 'cli/test_statics'
unsanitised_scripts += ['cli/test_help_examples', 'cli/test_regress', 'cli/test_scripts']

# Debian's jsonschema serves only Debian's own Python.
if with_command and get_option('b_sanitize') == 'none'
  foreach name : ['python3', '/usr/bin/python3']
    required = name != 'python3' and tests_option.enabled()
    schema_python = import('python').find_installation(name, modules: ['jsonschema'], required: required)
    if schema_python.found()
      test(
        'schemas',
        schema_python,
        args: ['-B', '-m', 'unittest', '-v', 'cli/test_schemas.py'],
        workdir: meson.project_source_root() / 'tests',
        env: {'CAROM_BUILD': meson.project_build_root(), 'PYTHONPATH': meson.project_source_root() / 'tests/support'},
        depends: [carom, libcarom],
        timeout: 600,
      )
      break
    endif
  endforeach
endif
