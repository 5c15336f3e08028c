name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tox:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", environments: "py311-oldest" }
          - { python: "3.12", environments: "py312" }
          - { python: "3.13", environments: "py313" }
          - { python: "3.12", environments: "jax,page" }
          - { python: "3.11", environments: "lint,types,docs,install,platforms" }
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the install check clones this checkout
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: pip install tox-uv
      - run: tox run --skip-missing-interpreters false -e ${{ matrix.environments }}
