# A project that takes Carom from the system, or else builds it from subprojects/carom.wrap.
# Copy ../../engine.c beside this file.
project('engine', 'c')

libm = meson.get_compiler('c').find_library('m', required: false)
executable('engine', 'engine.c', dependencies: [dependency('carom'), libm])
