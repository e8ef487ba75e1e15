name: PR Title
on:
  pull_request:
    types: [opened, edited, reopened, synchronize]
permissions:
  contents: read
jobs:
  title:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The title goes through the environment, so that it is never shell code.
      - env:
          TITLE: ${{ github.event.pull_request.title }}
        run: bash .github/check-title.sh
