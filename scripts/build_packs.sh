#!/usr/bin/env bash
# Rebuild the taggers and vectors in data/packs. Needs: pip install --editable ".[packs]"
#
#     scripts/build_packs.sh TREEBANKS
#
# TREEBANKS has a folder of .conllu files for each Universal Dependencies treebank named below.
set -euo pipefail

packs=$(cd "$(dirname "$0")/../data/packs" && pwd)
cd "${1:?usage: $0 TREEBANKS}"
pack() { patternner pack "$@" --out "$packs/$1"; }

pack en --treebank en-ewt/*-train.conllu \
    --encoder google-bert/bert-base-multilingual-cased --encoder google-bert/bert-base-cased
pack fr --treebank fr-gsd/*-dev.conllu --treebank=fr-{pud,rhapsodie,parisstories}
pack pt --treebank pt-bosque/*-train.conllu
pack zh --words 110000
pack de --treebank de-gsd/*-dev.conllu --treebank de-pud
pack es --treebank es-gsd/*-dev.conllu --treebank es-pud --words 160000
# Not nl-lassysmall: its licence file names CC BY-SA but links to the non-commercial licence.
pack nl --treebank nl-alpino --words 120000
