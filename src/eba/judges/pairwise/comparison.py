"""Plans a comparison, then estimates its cost or runs it."""

from eba.core.text import counted
from eba.files.frames import is_frame
from eba.judges.cost import Cost, DryRun
from eba.judges.folder import CallsFolder, FolderPlan
from eba.judges.judge import Judge, JudgeIdentity, Panel, is_same_model
from eba.judges.pairwise.judging import TYPICAL_VERDICT_TOKENS, asked_in_both_orders, read_criterion
from eba.judges.pairwise.options import PairwiseOptions
from eba.judges.pairwise.pairs import read_pairs
from eba.judges.pairwise.report import cautions_before_running
from eba.judges.pairwise.scores import FORMAT, Heading, Missing, PlannedCalls, Scores, Systems
from eba.judges.pairwise.scoring import gaps_by_system, score


class ComparisonPlan(FolderPlan):
    judge: JudgeIdentity
    criterion: str
    columns: list[str]


class Folder(CallsFolder):
    kind, prefix = "comparison", "pairwise"


class Comparison:
    """Making one reads the pairs and checks the request. It calls nobody."""

    def __init__(self, options: PairwiseOptions) -> None:
        pairs, criterion = read_pairs(options), read_criterion(options.criterion)
        judge = Judge(
            options.judge,
            options.judge_setting,
            schema=not options.no_schema,
            timeout=options.timeout,
            max_retries=options.max_retries,
        )
        systems, columns = options.system_names, options.reply_columns
        panel = Panel([judge.name], allow_self_judging=options.allow_self_judging)
        for name in (*systems, *columns):
            panel.check_independent_of(name)
        self._options, self._pairs, self._judge = options, pairs, judge
        self._heading = Heading(
            systems=Systems(first=systems[0], second=systems[1]),
            judge=judge.identity,
            self_judged=[
                system
                for system, column in zip(systems, columns, strict=True)
                if is_same_model(judge.name, system) or is_same_model(judge.name, column)
            ],
            criterion=criterion,
        )
        plan = ComparisonPlan(
            format=FORMAT,
            judge=judge.identity,
            criterion=criterion,
            columns=[options.prompt, *columns],
        )
        # A data frame's temporary path changes at each call, and must not choose another cache.
        source = options.table.name if is_frame(options.table) else str(options.table)
        self._folder = Folder.chosen(options.out, plan, source, judge.server)
        self._asked = [asked_in_both_orders(pair, criterion, judge.identity) for pair in pairs]
        self._questions = [each for pair in self._asked for each in pair.questions.values()]

    def dry_run(self) -> DryRun:
        with self._folder.cache() as cache:
            work = counted(len(self._pairs), "pair")
            cost = Cost.of_questions(work, self._questions, cache, TYPICAL_VERDICT_TOKENS)
        result = PlannedCalls(
            **dict(self._heading),
            folder=str(self._folder.path),
            planned=len(self._pairs),
            identical=sum(pair.is_identical for pair in self._pairs),
            missing=Missing(systems=gaps_by_system(self._heading.systems, self._pairs)),
            calls=cost.calls,
            calls_already_stored=cost.stored,
            tokens=cost.tokens,
        )
        return DryRun([cost], self._folder.path, result, [cautions_before_running(result)])

    def run(self) -> Scores:
        concurrency, allow_missing = self._options.concurrency, self._options.allow_missing
        with self._folder.answering(
            self._questions, [self._judge], concurrency=concurrency, allow_missing=allow_missing
        ) as (answers, provenance):
            verdicts = [each.verdicts(answers) for each in self._asked]
            scores = score(
                self._heading,
                self._pairs,
                verdicts,
                answers.commonest_failures(),
                provenance,
                allow_missing=allow_missing,
            )
            self._folder.write(scores, verdicts)
        return scores
