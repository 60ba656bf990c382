# Each adapter is its own library, for both Box2Ds call their header box2d/box2d.h.
installed_peers = {}
found_peers = {}
if get_option('peers').allowed()
  cpp = meson.get_compiler('cpp')
  glib = dependency('glib-2.0', include_type: 'system')
  box2d3 = dependency('box2d', method: 'cmake', version: '>=3.1', modules: 'box2d::box2d', include_type: 'system', required: false)
  if box2d3.found()
    has_scheduler = cc.has_header_symbol('box2d/box2d.h', 'b2World_GetWorkerCount', dependencies: box2d3, args: uncached)
    renamed = cc.has_member('b2Profile', 'constraints', prefix: '#include <box2d/types.h>', dependencies: box2d3, args: uncached)
    box2d3_flags = [
      '-DBOX2D_HAS_SCHEDULER=@0@'.format(has_scheduler.to_int()),
      '-DBOX_CONSTRAINT_STAGE=' + (renamed ? 'constraints' : 'solveConstraints'),
    ]
    installed_peers += {'box2d3': ['box2d3.c', box2d3, box2d3_flags]}
  endif

  box2d2 = cpp.find_library('box2d', required: false)
  # A polygon of two points is an error, which only a build with assertions stops for.
  uses_box2d2 = '''
    #include <box2d/box2d.h>
    #include <csignal>
    #include <cstdlib>
    int main() {
      std::signal(SIGABRT, [](int) { std::_Exit(1); });
      const b2Vec2 points[] = {b2Vec2(0, 0), b2Vec2(1, 0)};
      b2PolygonShape().Set(points, 2);
    }'''
  if box2d2.found() and cpp.links(uses_box2d2, dependencies: box2d2, args: uncached, name: 'Box2D 2.4')
    assertions = -1
    if meson.can_run_host_binaries()
      trial = cpp.run(uses_box2d2, dependencies: box2d2, args: uncached, name: 'Box2D 2.4 without assertions')
      assertions = trial.compiled() and trial.returncode() in [0, 1] ? trial.returncode() : -1
    endif
    installed_peers += {'box2d2': ['box2d2.cpp', box2d2, ['-DBOX2D_ASSERTIONS=@0@'.format(assertions)]]}
  endif

  chipmunk = cc.find_library(
    'chipmunk',
    has_headers: 'chipmunk/chipmunk_private.h',
    header_args: uncached,
    required: get_option('peers'),
  )
  if chipmunk.found()
    installed_peers += {'chipmunk': ['chipmunk.c', [chipmunk, glib], []]}
  endif

  box3d = dependency('box3d', method: 'cmake', modules: 'box3d::box3d', include_type: 'system', required: false)
  if box3d.found()
    installed_peers += {'box3d': ['box3d.c', box3d, []]}
  endif

  bullet = dependency('bullet', method: 'pkg-config', version: '>=2.88', include_type: 'system', required: false)
  if bullet.found()
    bullet_file = run_command(cc.cmd_array(), '-print-file-name=libBulletDynamics.so', check: false).stdout().strip()
    asserts = run_command('grep', '-q', '__assert_fail', bullet_file, check: false).returncode()
    installed_peers += {'bullet': ['bullet.cpp', bullet, ['-DBULLET_ASSERTIONS=@0@'.format(asserts < 2 ? 1 - asserts : -1)]]}
  endif

  # Its CMake package cannot be used without all that it was built with. So look for the library, and
  # take the headers of the same install.
  fs = import('fs')
  siconos_files = []
  foreach prefix : get_option('cmake_prefix_path') + [get_option('prefix'), '/usr/local']
    foreach folder : ['lib', 'lib64', get_option('libdir')]
      siconos_files += prefix / folder / 'libsiconos_numerics.so'
    endforeach
  endforeach
  siconos_files += run_command(cc.cmd_array(), '-print-file-name=libsiconos_numerics.so', check: false).stdout().strip()
  siconos_prefix = ''
  foreach path : siconos_files
    if siconos_prefix == '' and fs.is_absolute(path) and fs.exists(path)
      siconos_file = run_command('realpath', path, check: true).stdout().strip()
      foreach up : ['../..', '..']
        prefix = fs.parent(siconos_file) / up
        siconos_prefix = fs.is_dir(prefix / 'include/siconos/numerics') ? prefix : siconos_prefix
      endforeach
    endif
  endforeach
  # It is loaded only when it is timed, so what its build is must be found out here.
  if siconos_prefix != ''
    # Neither the library nor its headers hold a version, and Debian's CMake package has a wrong one.
    packages = run_command('find', siconos_prefix / 'lib/cmake', '-maxdepth', '1', '-name', 'siconos-*', check: false)
    version = packages.stdout() == '' ? 'unknown' : packages.stdout().strip().split('siconos-')[-1]
    dpkg_query = find_program('dpkg-query', required: false)
    if dpkg_query.found() and run_command(dpkg_query, '-S', siconos_file, check: false).returncode() == 0
      packaged = run_command(dpkg_query, '-W', '-f=${source:Upstream-Version}', 'libsiconos-numerics-dev', check: false)
      version = packaged.returncode() == 0 ? packaged.stdout().split('+')[0] : version
    endif
    asserts = run_command('grep', '-q', '__assert_fail', siconos_file, check: false).returncode()
    siconos_flags = [
      '-DSICONOS_LIBRARY="@0@"'.format(siconos_file),
      '-DSICONOS_BUILD_VERSION="@0@"'.format(version),
      '-DSICONOS_ASSERTIONS=@0@'.format(asserts < 2 ? 1 - asserts : -1),
    ]
    siconos_headers = ['-isystem/usr/include/suitesparse'] # for cs.h, which its later headers include
    foreach folder : ['suitesparse', 'siconos', 'siconos/numerics']
      siconos_headers += '-isystem' + siconos_prefix / 'include' / folder
    endforeach
    installed_peers += {'siconos': ['siconos.c', glib, siconos_headers + siconos_flags]}
  endif

  # An engine's interface changes between its versions, and one that we do not know must not stop the build.
  foreach name, title : {'box2d3': 'Box2D 3', 'box2d2': 'Box2D 2.4', 'chipmunk': 'Chipmunk', 'box3d': 'Box3D', 'bullet': 'Bullet', 'siconos': 'Siconos'}
    if name in installed_peers
      peer = installed_peers[name]
      in_c = peer[0].endswith('.c')
      strict = in_c ? project_flags + ['-Werror=implicit-function-declaration', '-Werror=incompatible-pointer-types'] : []
      compiler = in_c ? cc : cpp
      if compiler.compiles(files(peer[0]), args: peer[2] + strict + ['-fsyntax-only', uncached],
        include_directories: includes,
        dependencies: peer[1],
        name: 'the adapter for ' + title,
      )
        found_peers += {name: peer}
      else
        warning(title, 'is left out, because', peer[0], 'does not compile with the installed version; see meson-log.txt')
      endif
    endif
    summary(title, name in found_peers, bool_yn: true, section: 'Optional parts')
  endforeach
endif

adapters = []
peer_entries = []
foreach name, peer : found_peers
  foreach solver : name == 'siconos' ? ['', '_admm', '_admm_fixed', '_newton', '_ipm'] : ['']
    peer_entries += 'X(@0@@1@)'.format(name, solver)
  endforeach
  adapters += static_library(
    'peer_' + name,
    peer[0],
    name == 'siconos' ? 'scaled_problem.c' : [],
    c_args: peer[2],
    cpp_args: peer[2],
    include_directories: includes,
    dependencies: peer[1],
  )
endforeach
configure_file(output: 'peer_list.h', configuration: {'EACH_PEER(X)': ' '.join(peer_entries)})
peers_dep = declare_dependency(
  link_with: static_library('peers', 'peer.c', include_directories: includes, link_with: adapters),
)
