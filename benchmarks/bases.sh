#!/usr/bin/env bash
# Tune each base for about the same time on samples of the same rows, and compare them on the practice exam.
# Usage: benchmarks/bases.sh ROWS [MINUTES], with DMA's Python first on the PATH. It works in the current folder, and resumes.
set -euo pipefail
benchmarks=$(dirname "$(readlink -f "$0")")
exam=$benchmarks/../../shared/day
minutes=${2:-10}
[ -d "$exam" ] || { echo "Skipped: $exam is absent."; exit; }
[ -e sample.jsonl ] || shuf --head-count 3000 --random-source "$1" "$1" >sample.jsonl

for recipe in "granite-350m --layers 24" "smollm2-360m --layers 26" "smollm2-1.7b --layers 16 --rank 8"; do
    read -r base rest <<<"$recipe"
    read -ra options <<<"--data sample.jsonl --model $base $rest --batch 4 --held-out 0 --out tuned-$base"
    if [ ! -e "$base.epochs" ]; then
        whole=$(dma train "${options[@]}" --epochs 1 --dry-run 2>&1 | grep -oP '[\d,]+(?= minutes?\.)' | tr -d ,)
        python -c "print(round($minutes / $whole, 4))" >"$base.epochs"
    fi
    [ -e "tuned-$base/dma-manifest.json" ] || time dma train "${options[@]}" --epochs "$(cat "$base.epochs")"
    if [ ! -e "$base.exam" ]; then
        dma deploy "tuned-$base"
        python "$exam/run.py" --warm "${XDG_DATA_HOME:-$HOME/.local/share}/dma/models/tuned-$base.gguf" --every 2 >exam.part
        mv exam.part "$base.exam"
    fi
    echo "== $base"
    cat "$base.exam"
done
