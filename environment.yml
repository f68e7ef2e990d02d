channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.44
  - python=3.12
  - numpy
  - scipy
  - shapely>=2
  - pyproj
  - matplotlib-base
  - pip
