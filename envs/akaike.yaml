# The jobs' environment under `--sdm conda`. It brings Pango too. akaike itself is lent to it at run time.
channels:
  - conda-forge
dependencies:
  - python =3.12
  - charset-normalizer >=3.4,<4
  - jinja2 =3.1
  - joblib =1.6
  - matplotlib-base =3.11
  - numpy =2.4
  - pandas =3.0
  - psutil >=6
  - pyarrow =25
  - pypdf =6
  - pyyaml =6.0
  - scipy =1.17
  - statsmodels =0.15
  - threadpoolctl >=3.5,<4
  - weasyprint =69
  - pip
  - pip:
      - python-calamine ==0.12.0
