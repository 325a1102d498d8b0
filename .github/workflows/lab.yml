# Asks whether a pull request made the agent better or worse.
name: lab

on:
  pull_request:
    paths:
      - "profile/**"
      - "cases/**"
      - "graders/**"
      - "judges/**"
      - "lab.toml"
      - ".github/workflows/lab.yml"
      # The service's code and its dependencies. Narrow these to its folder, and fewer changes pay for a run.
      - "**.py"
      - "**.sql"
      - "**.js"
      - "**.ts"
      - "**.go"
      - "**.rs"
      - "**.rb"
      - "**.java"
      - "**.kt"
      - "**.cs"
      - "**.php"
      - "**.ex"
      - "**.lock"
      - "**requirements*.txt"
      - "**pyproject.toml"
      - "**package.json"
  workflow_dispatch:
    inputs:
      model:
        description: The model to set against the baseline, as provider/name or an alias from lab.toml
        default: cheap

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    working-directory: "." # where lab.toml is

env:
  LAB_PACKAGE: "." # what pip installs
  BASELINE: reports/baseline
  MAX_COST: "3" # US dollars
  BLAME_COST: "1" # for finding the edit at fault, once the gate has broken; 0 turns that off

jobs:
  lab:
    runs-on: ubuntu-latest
    timeout-minutes: 45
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
      - name: Install the lab
        run: pip install "$LAB_PACKAGE"
        working-directory: .

      - name: Prove the cases and graders sound
        run: lab check

      - name: Run the cheap model against the baseline
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          MODEL: ${{ inputs.model }}
        run: |
          if [ -z "$OPENAI_API_KEY$ANTHROPIC_API_KEY$OPENROUTER_API_KEY" ]; then
            echo "There is no model key here, as on a fork, so only \`lab check\` ran." >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          gate=()
          # --any-baseline, so that a change of model is judged like any other.
          if [ -f "$BASELINE/run.json" ]; then gate=(--baseline "$BASELINE" --any-baseline); fi
          status=0
          lab run --model "${MODEL:-cheap}" --max-cost "$MAX_COST" --out reports/ci "${gate[@]}" || status=$?
          if [ "$status" = 1 ] && [ -f "$BASELINE/run.json" ] && [ "$BLAME_COST" != 0 ]; then
            # It adds the edits at fault to the report and the comment, and never changes the job's result.
            lab blame --baseline "$BASELINE" --run reports/ci --max-cost "$BLAME_COST" || true
          fi
          if [ ! -f "$BASELINE/run.json" ] && [ -f reports/ci/summary.md ]; then
            printf '\n%s\n' "**No baseline yet, so nothing was gated.** On your main branch, run \
          \`lab run --model cheap --repeat 5\`, then \`lab baseline RUN\`, and commit \`$BASELINE\`." >> reports/ci/summary.md
          fi
          if [ -f reports/ci/summary.md ]; then cat reports/ci/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"

      - uses: actions/upload-artifact@v4
        id: report
        if: ${{ !cancelled() && hashFiles('reports/ci/report.html') != '' }}
        with:
          name: lab-report
          path: reports/ci

      - name: Comment on the pull request, in place
        if: ${{ !cancelled() && github.event_name == 'pull_request' && steps.report.outcome == 'success' }}
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT: ${{ steps.report.outputs.artifact-url }}
        run: |
          { echo "<!-- lukre-lab -->"; cat reports/ci/summary.md; printf '\n[The full report](%s)\n' "$REPORT"; } > comment.md
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- lukre-lab -->"))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
