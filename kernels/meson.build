# One line for each kernel: its file, its architecture ('' for any) and its own flags.
no_vectors = cc.get_supported_arguments('-fno-tree-vectorize', '-fno-tree-slp-vectorize', '-fno-slp-vectorize')
kernels = [
  ['scalar', '', no_vectors],
  ['autovec', '', ['-ftree-vectorize', '-fno-trapping-math']],
  ['sse2', 'x86_64', []],
  ['avx2', 'x86_64', ['-mavx2']],
  ['avx512', 'x86_64', ['-mavx512f']],
  ['neon', 'aarch64', []],
  ['experiments/avx2_aos', 'x86_64', ['-mavx2']],
  ['experiments/avx2_soa', 'x86_64', ['-mavx2']],
  ['experiments/avx2_gather', 'x86_64', ['-mavx2']],
  ['experiments/avx2_fma', 'x86_64', ['-mavx2', '-mfma', '-ffp-contract=fast']],
]

# One line for each kind of contact, with the models that it has. Its loops are kind/NAME.h, and its
# descriptor is src/lib/kind/NAME.c. Of the kinds that suit a row, the last one gets it.
models = ['rigid_2d', 'soft_2d', 'rigid_3d', 'soft_3d']
kinds = [
  ['general', models],
  ['round', models],
  ['manifold', ['rigid_2d', 'soft_2d', 'soft_3d']],
]

# A local problem has no rows to tell apart, so its loops stand in the first kind's place.
local_models = ['local_2d', 'local_3d']

# A kernel is compiled once for each entry here, and once more for its own struct.
known_models = []
all_loops = []
foreach precision, ending : {'SINGLE': '', 'DOUBLE': '_double'}
  foreach model : models + local_models
    known_models += model + ending
    index = 0
    foreach kind : kinds
      if model in kind[1] + (index == 0 ? local_models : [])
        flags = ['-DKIND=' + kind[0], '-DMODEL=' + model, '-DDIMENSIONS=' + model.substring(-2, -1)]
        flags += model in local_models ? ['-DIS_LOCAL'] : []
        all_loops += {
          'name': '_'.join([kind[0], model + ending]),
          'kind': kind[0],
          'model': model + ending,
          'flags': flags + (ending == '' ? [] : ['-DREAL_IS_DOUBLE']),
          'place': 'PRECISION_@0@, MODEL_@1@, @2@'.format(precision, model.to_upper(), index),
        }
      endif
      index += 1
    endforeach
  endforeach
endforeach

chosen_models = get_option('models').length() > 0 ? get_option('models') : known_models
# scalar's rigid loops also find what is wrong with a row of a step.
scalar_models = chosen_models
foreach name : chosen_models
  assert(name in known_models, 'no model "@0@"; there are @1@'.format(name, ', '.join(known_models)))
  scalar_models += name.replace('soft', 'rigid')
endforeach

# Most kernels are inlined, unrolled and vectorised by hand. GCC's higher levels take a third longer
# to compile them, and gain at most 2% over these few passes. Only the default model takes that gain.
needs_optimiser = ['scalar', 'autovec']
few_passes = []
if cc.get_id() == 'gcc' and library_optimisation in ['2', '3']
  few_passes = ['-O1', '-fstrict-aliasing', '-fexpensive-optimizations', '-fschedule-insns2', '-fpeephole2']
  few_passes += ['-falign-loops', '-freorder-blocks-algorithm=stc']
endif

chosen_kernels = get_option('kernels')
known_kernels = []
library_of = {} # by symbol
kernel_libraries = []
kernel_list = {}
native_entries = []
foreign_entries = []
flag_entries = []
foreach kernel : kernels
  name = kernel[0].split('/')[-1]
  known_kernels += name
  experiment = kernel[0].startswith('experiments/')
  if chosen_kernels.length() > 0 and name not in chosen_kernels + ['scalar']
    continue
  elif experiment and 'rigid_2d' not in chosen_models
    continue
  elif kernel[1] not in ['', host_machine.cpu_family()]
    foreign_entries += 'X(@0@, @1@)'.format(name, kernel[1])
    continue
  endif
  native_entries += 'X(@0@)'.format(name)
  passes = experiment or name in needs_optimiser ? [] : few_passes
  flag_entries += 'X("@0@", "@1@", "@2@")'.format(name, ' '.join(kernel[2]), ' '.join(kernel[2] + passes))
  # With UBSan a kernel takes minutes to build. They share their source, so scalar stands for all.
  options = library_options
  if get_option('b_sanitize').contains('undefined') and name != 'scalar'
    options += 'b_sanitize=' + (name in ['avx2', 'neon'] and get_option('b_sanitize').contains('address') ? 'address' : 'none')
  endif

  own_models = name == 'scalar' ? scalar_models : chosen_models
  own_models = experiment ? ['rigid_2d'] : own_models
  objects = {name: experiment ? ['-DKERNEL_EXPERIMENT'] : []}
  entries = []
  foreach loops : all_loops
    if loops['model'] in own_models and not (experiment and loops['kind'] == 'manifold')
      symbol = name + '_' + loops['name']
      objects += {symbol: loops['flags'] + ['-DLOOPS=' + symbol] + (loops['model'] == 'rigid_2d' ? [] : passes)}
      entries += 'X(@0@, @1@)'.format(symbol, loops['place'])
    endif
  endforeach
  kernel_list += {'EACH_LOOPS_OF_@0@(X)'.format(name): ' '.join(entries)}
  foreach symbol, flags : objects
    one = static_library(
      'kernel_' + symbol,
      kernel[0] + '.c',
      c_args: kernel[2] + flags,
      override_options: options,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    )
    library_of += {symbol: one}
    kernel_libraries += one
  endforeach
endforeach

foreach name : chosen_kernels
  assert(name in known_kernels, 'no kernel "@0@"; there are @1@'.format(name, ', '.join(known_kernels)))
endforeach

kernel_list += {'EACH_NATIVE_KERNEL(X)': ' '.join(native_entries), 'EACH_FOREIGN_KERNEL(X)': ' '.join(foreign_entries)}
configure_file(output: 'kernel_list.h', configuration: kernel_list)
kernel_libraries += static_library('kernel_table', 'table.c', override_options: library_options, gnu_symbol_visibility: 'hidden', pic: true)
