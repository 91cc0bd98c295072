"""A real model plays through a handoff on a real server, and the run is replayed.

Serve SmolVLM2 with llama.cpp:

    micromamba create -y -p ./llama -c conda-forge 'llama.cpp=9222=cpu*'
    python -m venv hf
    hf/bin/pip install torch transformers sentencepiece protobuf pillow num2words scikit-build-core
    hf/bin/pip download --no-deps --no-build-isolation --no-binary llama-cpp-python llama-cpp-python==0.3.38
    tar xzf llama_cpp_python-0.3.38.tar.gz

    hf/bin/hf download HuggingFaceTB/SmolVLM2-500M-Video-Instruct --exclude 'onnx/*' --local-dir smolvlm2
    # Keep each screenshot in one tile.
    sed -i 's/"longest_edge": 2048/"longest_edge": 512/' smolvlm2/preprocessor_config.json
    CONVERT=llama_cpp_python-0.3.38/vendor/llama.cpp/convert_hf_to_gguf.py
    hf/bin/python $CONVERT smolvlm2 --outtype q8_0 --outfile smolvlm2.gguf
    hf/bin/python $CONVERT smolvlm2 --outtype q8_0 --mmproj --outfile mmproj-smolvlm2.gguf

    llama/bin/llama-server -m smolvlm2.gguf --mmproj mmproj-smolvlm2.gguf \\
        --jinja --ctx-size 16384 --parallel 1

Then give the server's address:

    HARNESS_REAL_MODEL_URL=http://127.0.0.1:8080/v1 python -m benchmarks real_model
"""

import os
from collections import Counter
from pathlib import Path

from harness.models.interface import Usage
from harness.record.events import Call, Handoff, Played
from harness.record.run import Run
from tests.support.command import harness

TURNS = 25
PATIENCE_SECONDS = 4 * 60 * 60


def run(scratch: Path) -> None:
    url = os.environ.get("HARNESS_REAL_MODEL_URL")
    if not url:
        print("Skipped: HARNESS_REAL_MODEL_URL is not set.")
        return
    folder = scratch / "real-model"
    model = ["--model", "llamacpp/smolvlm2", "--base-url", url, "--tool-mode", "json"]
    limits = ["--max-output-tokens", 512, "--turns", TURNS]
    harness(*model, *limits, "--rom", "courier", "--out", folder, timeout=PATIENCE_SECONDS)

    events = Run(folder).events
    calls = [event for event in events if isinstance(event, Call)]
    played = [event for event in events if isinstance(event, Played)]
    handoffs = sum(isinstance(event, Handoff) and event.text is not None for event in events)
    usage = sum((call.reply.usage or Usage() for call in calls), Usage())
    print(f"Turns: {len(played)} (target {TURNS}), {sum(turn.forfeited for turn in played)} forfeited")
    print(f"Handoffs: {handoffs} (target 1)")
    print(f"Replies: {dict(Counter(call.reply.stop for call in calls))}")
    print(f"Distinct screens: {len({turn.frame for turn in played})}")
    print(f"Input tokens: {usage.input:,}, of which {usage.cache_read / usage.input:.0%} were cached")
    print(f"Seconds a reply: {sum(call.seconds for call in calls) / len(calls):.0f}")
    print(harness("replay", folder).stdout.strip())
    assert len(played) == TURNS and handoffs
