#!/usr/bin/env bash
# Train a model in each dialect, with and without markers, on the same rows, and evaluate each.
# Usage: benchmarks/dialects.sh ROWS [BASE] [EPOCHS] [PROBES_A_SKILL]. It works in the current folder, and resumes.
set -euo pipefail
for dialect in ${DIALECTS:-json tool_use}; do
    for markers in none emoji; do
        name=$dialect-$markers
        [ -e "$name/dma-manifest.json" ] || dma train --data "$1" --model "${2:-smollm2-360m}" --epochs "${3:-1}" \
            --batch 2 --held-out 0 --dialect "$dialect" --markers "$markers" --out "$name"
        dma deploy "$name"
        dma eval "$name" --half dev --limit "${4:-20}" --resume
    done
done
