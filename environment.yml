# What the build needs, without root: conda env create -f environment.yml && conda activate carom
name: carom
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - cxx-compiler
  - meson>=1.0
  - ninja
  - pkg-config
  - libhwloc>=2.4
  - libxml2-devel # hwloc.pc requires it
  - zlib
  - icu
  - glib
  - benchmark>=1.7
  - jansson
  - popt
  - hdf5
  - suitesparse
  - cmocka
  - python>=3.10
  - matplotlib-base>=3.6
  - jinja2>=3.0
  - jsonschema
  - numpy>=1.23
  - h5py
  - scipy
  - meson-python
  - pip
