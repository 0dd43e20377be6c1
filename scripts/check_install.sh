#!/usr/bin/env bash
# Install the last commit outside the checkout, from a wheel and from a git URL, and use it.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

from_wheel() {
    git clone --quiet "$checkout" source
    mkdir -p source/mined_rules/private
    touch source/mined_rules/private/names.rules
    env/bin/pip wheel --quiet --no-deps --wheel-dir dist ./source
    rm -rf source
    env/bin/pip install --quiet --no-compile dist/*.whl
    if [[ -n $(find env -path '*/mined_rules/private*') ]]; then
        echo "The wheel holds a book that was mined in the checkout."
        return 1
    fi
}

from_git() {
    env/bin/pip install --quiet --no-compile "git+file://$checkout"
}

check() {
    mkdir "$1"
    cd "$1"
    "$python" -m venv env
    "$1"
    echo "We met in Lisbon." | env/bin/patternner annotate --lang en --to inline | grep '<loc>'
    env/bin/patternner mine --support 5 --conf 0.5
    env/bin/patternner annotate --model mined_rules/sample "$checkout/data/demo.txt" >found.jsonl
    env/bin/python - <<'PYTHON'
import json, sys

with open("found.jsonl", encoding="utf-8") as lines:
    count = sum(len(json.loads(line)["entities"]) for line in lines)
print(f"Found {count} entities.")
sys.exit(count == 0)
PYTHON
}

# Side by side, since each new environment has to install the libraries.
ways=(from_wheel from_git)
jobs=()
for way in "${ways[@]}"; do
    check "$way" >"$way.log" 2>&1 &
    jobs+=($!)
done

status=0
for i in "${!ways[@]}"; do
    if wait "${jobs[i]}"; then
        echo "${ways[i]}: $(tail -n 1 "${ways[i]}.log")"
    else
        echo "${ways[i]} failed:" >&2
        cat "${ways[i]}.log" >&2
        status=1
    fi
done
exit $status
