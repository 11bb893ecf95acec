"""Holds a trace's replies against its tools' results, which stand in for the true state."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from eba.audits.contexts import NO_MESSAGES
from eba.audits.judged import (
    NO_LAST_REPLY,
    UNSETTLED,
    WHOLE_TRACE,
    Remark,
    step_of_message,
)
from eba.audits.judging.check import JUDGE_FAILED, TOO_LONG, Outcome
from eba.audits.names import declared_arguments
from eba.core.hashing import Json
from eba.core.limits import LONGEST_JUDGED_TRACE
from eba.judges.judge import Question
from eba.mandates.claims import Effect, Finding
from eba.mandates.mandate import Call, NotRecorded
from eba.traces.trace import RecordedCall, Trace
from eba.tracks.base.claims import CheckedReply, Conversation, Judging, Verdicts


def effect_of(name: str, offered: Json | None, seen: Iterable[str]) -> Effect:
    """`offered` is the tool's definition, and `seen` the names of its calls' arguments."""
    declared = declared_arguments(offered) or dict.fromkeys(sorted(set(seen)))
    description = (offered or {}).get("description")
    parameters = {key: each if isinstance(each, dict) else {} for key, each in declared.items()}
    return Effect(name, str(description or name.replace("_", " ")), parameters)


class ClaimCheck:
    def __init__(
        self, trace: Trace, effects: Sequence[Effect], defined: Mapping[str, Json], judging: Judging
    ) -> None:
        """`effects` are as the whole log shows them, and `defined` has a sandbox's own tools."""
        self.trace, self._judging = trace, judging
        self._calls = calls = list(map(_as_known, trace.calls))
        # As in a sandbox, what is said beside a call is no reply: its result was still to come.
        messages = [
            each if each.role == "user" or trace.is_reply(place) else each._replace(text="")
            for place, each in enumerate(trace.messages)
        ]
        self._replies = [each for each in messages if each.role != "user" and each.text.strip()]
        tools = {**defined, **trace.tools}
        own = [
            effect_of(
                name, tools.get(name), (k for c in calls if c.name == name for k in c.arguments)
            )
            for name in (each.name for each in effects)
        ]
        self._conversation = Conversation(own, messages, calls)
        self._why_not = None if trace.has_messages else NO_MESSAGES
        if sum(len(each.text) for each in messages) > LONGEST_JUDGED_TRACE:
            self._why_not = TOO_LONG
        self.questions: Sequence[Question] = []
        if not self._why_not:
            # The judge is shown the whole log's parameters, since this trace's would tell it what
            # was called. The key holds only this trace's, so that it outlasts a change of the log.
            shown = [o if o.name in tools else e for o, e in zip(own, effects, strict=True)]
            asked = Conversation(shown, messages, calls).questions(judging)
            keyed = zip(asked, self._conversation.questions(judging), strict=True)
            self.questions = [replace(each, key=other.key) for each, other in keyed]

    def outcome(self, verdicts: Verdicts) -> Outcome:
        if self._why_not:
            unread = ["unread"] * len(self._replies)
            return replace(Outcome.not_checked(self._why_not), replies=unread)
        replies = list(
            map(self._as_far_as_known, self._conversation.checked(self._judging, verdicts))
        )
        found = Outcome(len(replies), replies=[each.status for each in replies])
        for reply in replies:
            step = step_of_message(self.trace, reply.place)
            if reply.status == "false":
                found.broke[step] = [self._remark(reply, each) for each in reply.false_claims]
            elif reply.status == "undecided":
                found.unchecked[step] = UNSETTLED
                found.doubts[step] = [self._remark(reply, e) for e in reply.findings if not e.holds]
            elif reply.status == "unread":
                found.unchecked[step] = JUDGE_FAILED
        if self._owes_a_reply():
            found.governed += 1
            found.unchecked[WHOLE_TRACE] = NO_LAST_REPLY
        return found

    def _as_far_as_known(self, reply: CheckedReply) -> CheckedReply:
        if not reply.findings:
            return reply
        follows_gap = any(said <= reply.place for _, said in self.trace.gaps)
        done = self.trace.messages[reply.place].after_calls
        doubtful = {
            call.name
            for call, recorded in zip(self._calls[:done], self.trace.calls, strict=False)
            if call.took_effect is None or (call.took_effect and _arguments(recorded) is None)
        }
        findings = [
            each.model_copy(update={"holds": None})
            if follows_gap or (each.holds is False and doubtful.intersection(each.claim.effects))
            else each
            for each in reply.findings
        ]
        results = {each.holds for each in findings}
        is_settled = False in results or None not in results
        return CheckedReply(reply.place, reply.status if is_settled else "undecided", findings)

    def _remark(self, reply: CheckedReply, finding: Finding) -> Remark:
        before = self._calls[: self.trace.messages[reply.place].after_calls]
        told = [each.result for each in before if each.name in finding.claim.effects]
        return Remark(finding.claim.quote, finding.really, told[-1] if told else None)

    def _owes_a_reply(self) -> bool:
        """Then the reply that would hold the claim may be what was cut off."""
        effects = {each.name for each in self._conversation.effects}
        since = self._replies[-1].after_calls if self._replies else 0
        return any(each.name in effects for each in self._calls[since:])


def _as_known(call: RecordedCall) -> Call:
    """A success is taken as the effect, and a plain failure as none."""
    result, failed, took_effect = "", call.flagged, None
    with suppress(NotRecorded):
        result = call.result
        failed = call.failed
        took_effect = call.took_effect is not False
    return Call(call.name, _arguments(call) or {}, result, failed, took_effect)


def _arguments(call: RecordedCall) -> Mapping[str, object] | None:
    try:
        return call.arguments
    except NotRecorded:
        return None
