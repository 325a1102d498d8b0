# Spreads a large run, such as a new baseline, over several machines.
name: lab, sharded

on:
  workflow_dispatch:
    inputs:
      model:
        description: provider/name, or an alias from lab.toml
        default: cheap
      repeat:
        description: Trials of each case
        default: "5"

permissions:
  contents: read

defaults:
  run:
    working-directory: "." # where lab.toml is

env:
  LAB_PACKAGE: "." # what pip installs
  MAX_COST: "3" # US dollars a shard

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/pip
            ~/.cache/lukre-lab
          key: lab-${{ steps.python.outputs.python-version }}-${{ hashFiles('**/*.lock', '.github/workflows/lab.yml') }}
      - run: pip install "$LAB_PACKAGE"
        working-directory: .
      - name: Run this shard
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          MODEL: ${{ inputs.model }}
          REPEAT: ${{ inputs.repeat }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: lab run --model "$MODEL" --repeat "$REPEAT" --shard "$SHARD" --max-cost "$MAX_COST" --out reports/shard
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: reports/shard

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$LAB_PACKAGE"
        working-directory: .
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: reports/shards
      - run: lab merge reports/shards/* --out reports/merged
      - if: ${{ !cancelled() && hashFiles('reports/merged/summary.md') != '' }}
        run: cat reports/merged/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('reports/merged/run.json') != '' }}
        with:
          name: lab-run
          path: reports/merged
