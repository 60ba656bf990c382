input_sources = files('input.c')
