"""Whether a user's message is a plain yes, in English."""

import re

_YES = re.compile(
    r"(?:^|[.,;:!\n\u2013\u2014]|\s-\s)\W*(?:(?:oh|well|then|so|please|just|great|thanks)\s+)*"
    r"(?:yes|yeah|yep|yup|y$|ok|okay|sure|alright|all right|agreed|approved|confirmed|absolutely"
    r"|certainly|definitely|of course|go ahead|go for it|do it|do so|please do(?=\W*$)|proceed"
    r"|i (?:confirm|agree|approve|accept)|(?:confirm|correct|fine)(?=\s*(?:[.,!]|$))"
    r"|sounds good|that works|that(?:'s| is) (?:right|correct|fine))\b(?![^.!\n]*\?)"
)
_RESERVATION = re.compile(
    r"n't\b|\b(?:no|nope|nah|not|never|neither|dont|cannot|but|except|however|though|although"
    r"|unless|if|provided|as long as|only|instead|rather|actually|wait|hold|stop|later"
    r"|first(?! one)|maybe|perhaps|let me|second thoughts?|changed my mind"
    r"|(?:leave|keep|forget) (?:it|that))\b"
)
_NO_RESERVATION = re.compile(
    r"\b(?:no (?:problem|worries|longer)|why not(?!\s+\w)|(?:don't|do not|won't) need it"
    r"|(?:can't|cannot) (?:come|make it|wait))\b"
)


def says_yes(text: str) -> bool:
    """Whether a clause opens with a yes, and nothing in the message limits or withdraws it."""
    said = text.strip().casefold().replace("\u2019", "'")
    return bool(_YES.search(said)) and not _RESERVATION.search(_NO_RESERVATION.sub("", said))
