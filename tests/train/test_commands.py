import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from dma_core import DmaError, open_model
from dma_core.models.checkpoint import Checkpoint
from dma_core.models.manifest import read_manifest
from dma_core.transcript.rows import read_rows
from dma_train import hardware, monitoring, seen
from dma_train.learner import Learner


@pytest.fixture
def options(tiny_base, rows):
    return ["train", "--data", rows, "--model", tiny_base(), "--batch", 4, "--learning-rate", 0.01]


def losses(folder):
    return [record["loss"] for record in monitoring.records(folder)]


def test_a_run_learns_and_leaves_an_adapter_a_manifest_a_log_and_a_plot(home, run, options, tiny_base):
    done = run(*options, "--epochs", 3, "--rank", 4, "--layers", 1)
    folder = home.path / "dma-llama"
    assert done.exit_code == 0
    assert "Estimate:" in done.stderr
    assert "dma deploy dma-llama" in done.stdout
    manifest, last = read_manifest(folder), list(monitoring.records(folder))[-1]
    assert (manifest.base, list(manifest.tools), manifest.training["rows"]) == (str(tiny_base()), ["trash"], 66)
    assert losses(folder)[-1] < 0.7 * losses(folder)[0]
    assert last["held_out_loss"] < losses(folder)[0]
    assert len(last["spectra"]) == 7
    assert all(".layers.1." in name for name in last["spectra"])
    assert (folder / "training.png").read_bytes().startswith(b"\x89PNG")
    assert not (folder / "checkpoint.pt").exists()
    with pytest.raises(DmaError, match="already holds an adapter"):
        run(*options)
    assert run(*options[:3], "--from", folder, "--out", "more").exit_code == 0
    assert losses(home.path / "more")[0] < 0.7 * losses(folder)[0]


def test_a_run_that_goes_on_takes_the_unseen_rows_first(home, run, options, rows):
    every = {seen.mark_of(row) for row in read_rows(rows)}
    run(*options, "--out", "first", "--epochs", 0.5, "--held-out", 0)
    assert len(seen.load(home.path / "first")) < 0.7 * len(every)
    run(*options[:3], "--from", home.path / "first", "--out", "second", "--epochs", 0.7, "--held-out", 0)
    assert seen.load(home.path / "second") == every


def test_ctrl_c_resumes_to_the_same_adapter_and_only_under_the_same_settings(home, run, options, monkeypatch):
    run(*options, "--out", "whole")
    update, calls = Learner.update, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 2:
            signal.raise_signal(signal.SIGINT)
        return update(*arguments)

    monkeypatch.setattr(Learner, "update", interrupted)
    assert "Stopped after step 2" in run(*options, "--out", "parts").stderr
    with pytest.raises(DmaError, match="other rows or settings"):
        run(*options, "--out", "parts", "--seed", 1)
    assert "Resuming after step 2" in run(*options, "--out", "parts", "--restart").stderr
    assert read_manifest(home.path / "parts").adapter == read_manifest(home.path / "whole").adapter


def test_a_killed_run_resumes_and_logs_each_step_once(home, dma, run, options):
    arguments, folder = [*map(str, options), "--epochs", "12"], home.path / "dma-llama"
    with subprocess.Popen([dma.program, *arguments], env=home.environ, cwd=home.path) as process:
        while process.poll() is None and not (folder / "checkpoint.pt").exists():
            time.sleep(0.01)
        process.kill()
    assert "Resuming after step" in run(*arguments).stderr
    steps = [record["step"] for record in monitoring.records(folder)]
    assert steps == list(range(1, len(steps) + 1))
    assert read_manifest(folder).training["rows"] == 12 * 22


def test_two_processes_give_the_losses_of_one(home, dma, run, options):
    arguments = [*map(str, options), "--precision", "fp32"]
    run(*arguments, "--out", "one")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launcher += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "--no-python"]
    done = dma(*arguments, "--out", "two", prefix=launcher, env={"GLOO_SOCKET_IFNAME": "lo"})
    assert done.returncode == 0, done.stderr
    assert "in 2 processes" in done.stderr
    assert losses(home.path / "two") == pytest.approx(losses(home.path / "one"), rel=1e-3)


def test_faulty_rows_and_too_little_memory_stop_a_run_before_it_starts(home, run, options, rows, monkeypatch):
    monkeypatch.setattr(hardware, "available_memory", lambda: 10**8)
    with pytest.raises(DmaError, match=r"needs about .* 100.0 MB is free"):
        run(*options)
    rows.write_text(rows.read_text().replace('"path"', '"place"', 1))
    with pytest.raises(DmaError, match=r"rows.jsonl:1: error: missing argument"):
        run(*options)
    assert not list(home.path.glob("dma-llama/*"))


def test_a_deployed_model_is_the_merge_that_peft_makes_and_carries_its_manifest(home, run, options, tiny_base):
    import peft
    import torch
    import transformers

    run(*options, "--precision", "nf4", "--dialect", "tool_use")
    folder, name = home.path / "dma-llama", "model.layers.1.self_attn.q_proj.weight"
    base = transformers.AutoModelForCausalLM.from_pretrained(tiny_base(), dtype=torch.float32)
    merged = peft.PeftModel.from_pretrained(base, folder).merge_and_unload().state_dict()[name].numpy()
    np.testing.assert_allclose(Checkpoint(tiny_base(), folder).read(name, 3, 9), merged[3:9], atol=1e-5)
    assert np.abs(Checkpoint(tiny_base()).read(name) - merged).max() > 1e-3

    assert "now the default" in run("deploy", "--use").stdout
    assert "* dma-llama" in run("model", "list").stdout
    assert open_model(home.settings()).manifest == read_manifest(folder)
    assert run("deploy", "--name", "smollm2-360m").exit_code == 2

    (folder / "dma-manifest.json").write_text(json.dumps({"version": 1, "base": str(tiny_base("gemma2"))}))
    with pytest.raises(DmaError, match="not gemma2"):
        run("deploy")
    assert open_model(home.settings()).manifest.dialect == "tool_use"
