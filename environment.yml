channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.44
  - python>=3.11,<3.13
  - numpy
  - scipy
  - shapely>=2
  - pyproj
  - matplotlib-base
  - pip
