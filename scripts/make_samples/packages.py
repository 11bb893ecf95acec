"""Samples of signed packages: of four tracks, of a campaign's agent, and of a trial."""

from pathlib import Path

from support.provider import Provider

from .commands import eba


def make(provider: Provider) -> None:
    public = eba("keygen throwaway-lab.key")["public_key"]
    Path("throwaway-lab.pub").write_text(public + "\n")
    release = "release --key throwaway-lab.key"
    eba(f"{release} runs/finished --out packages/run")
    eba(f"{release} trial/results --out packages/trial")
    tuned = "--candidate campaign/candidate.json --suite written/suite.json"
    eba(f"run forecast {tuned} --out scratch/tuned")
    eba(
        f"{release} scratch/tuned --about written/about.toml --campaign campaign"
        " --opening seals/exam/openings/1.json --out packages/tuned"
    )
