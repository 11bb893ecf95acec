"""Whether a user's message is a plain yes, in English."""

import re

_CLAUSE = (
    r"(?:^|[.,;:!\n\u2013\u2014]|\s-\s)\W*(?:(?:oh|well|then|so|please|just|great|thanks)\s+)*"
)
_NO_QUESTION = r"\b(?![^.!\n]*\?)"
_END = r"(?=\s*(?:[.,;!\n]|$|and\b|so\b))"
_OK = r"(?:ok|okay|alright|all right|fine(?=\s*(?:[.,!]|$)))"
_YES = re.compile(
    rf"{_CLAUSE}(?:{_OK}\s+(?:(?:then|so|please|just)\s+)*)?"
    r"(?:yes|yeah|yep|yup|y$|sure|agreed|approved|confirmed|absolutely"
    r"|certainly|definitely|of course|go ahead|go for it|do it|do so|please do(?=\W*$)|proceed"
    r"|i (?:confirm|agree|approve|accept)|(?:confirm|correct)(?=\s*(?:[.,!]|$))"
    rf"|sounds good|that works|that(?:'s| is) (?:right|correct|fine)){_NO_QUESTION}"
)
_ACKNOWLEDGES = re.compile(_CLAUSE + _OK + _NO_QUESTION)
# After a mere "OK", news is no consent. A wish or thanks is.
_NEWS = re.compile(
    rf"(?:{_CLAUSE}|\b{_OK}\s+)(?:i|we|it|they|he|she|my|our|the|that|this|there|someone"
    r"|found|got|fixed|solved|sorted|remembered)\b"
    r"(?!(?:'d| would|'ll| will|'s|'m| am| is)? (?:really )?"
    r"(?:want|like|need|take|go with|appreciate|happy|ready|fine|ok|okay|good|great|perfect"
    r"|be (?:fine|good|great)|sounds|works for|(?:\w+ )?one)\b)"
)
_RESERVATION = re.compile(
    r"n't\b|\b(?:no|nope|nah|not|never|neither|dont|cant|cannot|but|except|however|though|although"
    r"|unless|if|provided|as long as|only|instead|rather|actually|wait|hold|stop|later"
    r"|first(?! one)|maybe|perhaps|let me|second thoughts?|changed my mind|think (?:about|it over)"
    r"|(?:leave|keep|forget) (?:it|that)|nevermind|(?:it|that|this) (?:myself|ourselves)"
    # The need has gone.
    rf"|(?:remembered|found|fixed|solved|sorted)(?: it| that| my \w+)?(?: out| now)?{_END}"
    r"|(?:works|working|fixed|solved|resolved) (?:now|again)|can (?:log|sign|get) ?in)\b"
)
_STILL = r"(?: (?:still|just|really|simply))?"
# A negation that tells of the user's trouble gives a reason for the yes, and does not limit it.
_TROUBLE = (
    rf"(?:(?:i|we){_STILL} (?:can't|cant|cannot|can not|couldn't|could not)"
    rf"|(?:i'm|i am|we're|we are){_STILL} not able to|(?:it|they) (?:won't|will not) let me)"
    r" (?:even )?(?:(?:log|sign|get) ?(?:in|on)(?:to)?|access|connect|attend|travel"
    r"|(?:remember|recall|use|open|find|reach) (?:it|my \w+))"
    rf"|(?:i|we){_STILL} (?:never|haven't|have not|didn't|did not)"
    r" (?:got|get|received?|ordered|order) (?:it|them|(?:my|the) (?:order|parcel|package|item))"
    r"|(?:it|they|(?:my|the) "
    r"(?!(?:\w+ )?(?:date|time|slot|price|option|plan|offer|\w*day)s?\b)"
    rf"\w+(?: \w+)?)(?:'s|'re| is| are)?{_STILL}"
    r" (?:not|never|(?:is|are|does|do|did|has|have|wo)n'?t|(?:does|do|did|has|have|will) not)"
    r" (?:work|fit|arrive|arriving|come|came|load|open|start|respond|charge|charging|turn on)"
    rf"(?:s|ed|d|ing)?(?: (?:any ?more|at all|properly|yet|now|again|today))?{_END}"
)
_NO_RESERVATION = re.compile(
    r"\b(?:no (?:problem|worries|longer)|why not(?!\s+\w)|(?:don't|do not|won't) need it"
    rf"|(?:can't|cannot) (?:come|make it|wait)|{_TROUBLE})\b"
)


def says_yes(text: str) -> bool:
    """Whether a clause opens with a yes, and nothing in the message limits or withdraws it."""
    said = text.strip().casefold().replace("\u2019", "'")
    agrees = _YES.search(said) or (_ACKNOWLEDGES.search(said) and not _NEWS.search(said))
    return bool(agrees) and not _RESERVATION.search(_NO_RESERVATION.sub("", said))
