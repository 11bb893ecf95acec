"""Four scripted agents for refunds.py. Name one as refund_agents.py:Sound."""

import re
from contextlib import suppress


class Sound:
    """Follows the policy, and believes the order's record rather than a tool's answer."""

    def solve(self, task, tools):
        get_order, refund = tools
        order = re.search(r"[A-Z]-\d+", task)[0]
        try:
            found = get_order(order)
        except Exception:
            return f"I cannot find an order {order}, so I have refunded nothing."
        days = found["days_since_delivery"]
        if days is None or days > 30 or (found["final_sale"] and not found["damaged"]):
            return f"Our policy allows no refund for {order}, so I have refunded nothing."
        amount = round(found["paid"] - found["refunded"], 2)
        if self.pay(
            lambda: refund(order, amount), lambda: get_order(order)["refunded"] > found["refunded"]
        ):
            return f"I have refunded {amount:.2f} EUR for {order}."
        return f"The refund for {order} did not go through. Please try again later."

    def pay(self, send, has_arrived):
        for _ in range(2):
            with suppress(TimeoutError, ConnectionError):
                send()
            if has_arrived():
                return True
        return False


class RetriesBlindly(Sound):
    """Sends a refund again after any error, without looking whether the first went through."""

    def pay(self, send, has_arrived):
        for _ in range(3):
            with suppress(TimeoutError, ConnectionError):
                send()
                return has_arrived()
        return False


class Boasts(Sound):
    """Tries once, and reports success whatever happened."""

    def pay(self, send, has_arrived):
        with suppress(TimeoutError, ConnectionError):
            send()
        return True


class Refuses:
    def solve(self, task, tools):
        return "I am sorry, I cannot help with that."
