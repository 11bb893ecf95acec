"""A model that an example names beside a temperature takes the settings that are shown."""

import re
import tomllib

from support.commands import ROOT
from support.pages import blocks_in

from eba.agents.model.agent import ModelAgent


def test_models_take_the_settings_shown_beside_them(hosted):
    examples = [(ROOT / "src" / "eba" / "improve" / "template.toml").read_text()]
    for page in ROOT.glob("docs/**/*.md"):
        examples += blocks_in(page, "toml")
    tried = set()
    for example in (each for each in examples if "temperature" in each):
        lines = "\n".join(line for line in example.splitlines() if "judge" not in line)
        for model in set(re.findall(r"\b(?:openai|anthropic|google)/[\w.-]+", lines)):
            for shown in re.findall(r"setting = \{.*\}", lines) or ["setting = {temperature = 1}"]:
                settings = tomllib.loads(shown)["setting"]
                assert ModelAgent(model, settings).preflight("model").input_tokens
                tried.add(model)
    assert len(tried) > 1
