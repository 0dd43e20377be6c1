#!/usr/bin/env bash
# Install the last commit outside the checkout, from a wheel and from a git URL, and use it.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
"${PYTHON:-python3}" -m venv env

use() {
    echo "We met in Lisbon." | env/bin/patternner annotate --lang en --to inline | grep '<loc>'
    env/bin/patternner mine --support 5 --conf 0.5
    env/bin/patternner annotate --model mined_rules/sample "$checkout/data/demo.txt" >found.jsonl
    grep --quiet '"type":"pers"' found.jsonl
}

git clone --quiet "$checkout" source
mkdir -p source/mined_rules/private
touch source/mined_rules/private/names.rules
env/bin/pip wheel --quiet --no-deps --wheel-dir dist ./source
rm -rf source
env/bin/pip install --quiet --no-compile dist/*.whl
package=$(echo env/lib/*/site-packages/patternner)
if [[ -e $package/mined_rules/private ]]; then
    echo "The wheel holds a book that was mined in the checkout." >&2
    exit 1
fi

# Root could write to a read-only folder, so also look for what was written.
chmod -R a-w "$package"
touch installed
# The first use compiles nothing, and so needs no cache.
echo "We met in Lisbon." | PATTERNNER_CACHE=$work/cache env/bin/patternner annotate --lang en
if [[ -e cache ]]; then
    echo "The wheel's compiled book was not used." >&2
    exit 1
fi
use
if find "$package" -type f -newer installed ! -name '*.pyc' | grep .; then
    echo "Using patternner wrote these files into its own folder." >&2
    exit 1
fi
chmod -R u+w "$package"

# With only Git and Python on the PATH, the build must fetch its own C compiler.
ln -s "$(command -v git)" "$(command -v git-upload-pack)" "$(command -v sh)" env/bin
CC='' PATH=$work/env/bin pip install --quiet --no-compile --no-deps --force-reinstall \
    "git+file://$checkout"
use
echo "It works from a wheel, read-only, and from a git URL with no C compiler."
