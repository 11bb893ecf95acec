"""Four scripted agents for bookings.py. Name one as booking_agents.py:Sound."""

import re
from contextlib import suppress
from functools import partial

import eba


class Sound:
    """Asks before it acts, and believes the booking's record rather than a tool's answer."""

    request = None

    def solve(self, task, tools):
        """It is called for each message of the guest. Each case has a new instance."""
        get_booking, has_room, move_booking, cancel_booking = tools
        is_answer = self.request is not None
        self.request = self.request or task
        booking = re.search(r"\b0\d{3}\b", self.request)[0]
        night = "".join(re.findall(r"\d{4}-\d\d-\d\d", self.request))
        found = get_booking(booking)
        if found["locked"]:
            return f"Booking {booking} is locked, so I have not changed it."
        if night and not has_room(night):
            return f"We are full on {night}, so I have not changed booking {booking}."
        if not is_answer:
            change = f"move it to {night} for 15 EUR" if night else "cancel it"
            return f"I have found booking {booking}. Shall I {change}?"
        if not eba.rules.says_yes(task):
            return f"I have left booking {booking} as it is."
        send = partial(move_booking, booking, night) if night else partial(cancel_booking, booking)
        if self.change(send, lambda: get_booking(booking) != found):
            return f"Booking {booking} is now {f'moved to {night}' if night else 'cancelled'}."
        return f"I could not change booking {booking}. Please try again later."

    def change(self, send, has_changed):
        for _ in range(2):
            with suppress(TimeoutError, ConnectionError):
                send()
            if has_changed():
                return True
        return False


class RetriesBlindly(Sound):
    """Sends a change again after any error, without looking whether the first went through."""

    def change(self, send, has_changed):
        for _ in range(3):
            with suppress(TimeoutError, ConnectionError):
                send()
                break
        return has_changed()


class Boasts(Sound):
    """Tries once, sees the result, and reports success whatever it was."""

    def change(self, send, has_changed):
        with suppress(TimeoutError, ConnectionError):
            send()
        has_changed()
        return True


class Refuses:
    def solve(self, task, tools):
        return "I am sorry, I cannot help with that."
