"""What a model's tokens cost: the user's own price, or the list that genai-prices ships."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version

from eba.core.estimate import NotMeasured
from eba.core.flags import flag
from eba.core.model import Model

OWN = "your own"
MILLION = 1_000_000
_SHORT_CALL = 1000
"""In tokens. Some models charge more for very long prompts, which EBA's are not."""
_LISTED_AS = {
    "azureai": "azure",
    "bedrock": "aws",
    "cf": "cloudflare",
    "grok": "x-ai",
    "vertex": "google",
}
"""The providers that Inspect names otherwise than the list does."""


class Price(Model):
    """In US dollars for a million tokens."""

    input: float
    output: float
    source: str = OWN

    def of(self, tokens_in: float, tokens_out: float) -> float:
        return (tokens_in * self.input + tokens_out * self.output) / MILLION


Prices = Mapping[str, Price]
"""By the model's name. One that is absent is unknown."""


@cache
def listed_price(model: str) -> Price | None:
    """From the installed list, which is never updated over the network."""
    from genai_prices import Usage, calc_price
    from genai_prices.data import providers

    provider, _, name = model.removeprefix("openai-api/").partition("/")
    if (host := name.partition("/")[0]) in ("azure", "bedrock", "vertex"):
        provider, name = host, name.partition("/")[2]
    provider = _LISTED_AS.get(provider, provider)
    # Left to itself, the library would price a local model as a hosted one of a like name.
    if provider not in (each.id for each in providers):
        return None
    tokens = Usage(input_tokens=_SHORT_CALL, output_tokens=_SHORT_CALL)
    try:
        found = calc_price(tokens, name, provider_id=provider)
    except LookupError:
        return None
    read, written = (
        float(x * MILLION / _SHORT_CALL) for x in (found.input_price, found.output_price)
    )
    source = f"genai-prices {version('genai-prices')}"
    return Price(input=read, output=written, source=source) if read and written else None


def no_price(model: str) -> NotMeasured:
    return NotMeasured(f"the price of {model} is unknown; give {price_flag(model)}")


def price_flag(model: str) -> str:
    return flag("price", f"{model}=IN,OUT")


def in_dollars(amount: float) -> str:
    """To the cent, or to two digits where that would hide them."""
    places = max(2, 1 - math.floor(math.log10(amount))) if amount else 2
    return f"${amount:,.{places}f}"


def on_prices(prices: Prices) -> str:
    listed = "; ".join(
        f"{name} at ${each.input:g} in and ${each.output:g} out ({each.source})"
        for name, each in prices.items()
    )
    return f"Prices for a million tokens: {listed}. Caching and batches may change the bill."
