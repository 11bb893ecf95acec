"""One typed request and one function for each command. The command line is made from them.

To add a command, write its function in this package, and give it a line in `catalog.py`:

    class Request(TableOptions):            # Inherit the groups of options that it shares.
        table: Annotated[Path, Argument("One row for each run.", form=FRAME)]
        score: Annotated[str, Option("The scores.", "COL")]     # No default, so it is required.
        folds: Annotated[int, Option("How many parts.", least=2)] = 5
        allow_missing: AllowMissing = False

    @command(Request)
    def summarize(request: Request) -> Result[Summary]:
        '''Give the statistics of a table. This paragraph and the next are its help.

        Returns: A `Result` with the mean and its interval.

        Example: eba summarize results.csv --score gain

        Example: eba.summarize(frame, score="gain")
        '''
        ...  # Slow imports wait until here.

        summary = summary_of(request)
        return Result(summary, lambda: as_document(summary), failed=summary.verdict == "worse")

That gives `eba summarize`, with `--json` and `--help`, and `eba.summarize(table, *, score, ...)`.
`python -m scripts.reference` then adds it to the reference page and to the type stub.
The function prints nothing: all that is shown goes into its `Result` (see `results.py`).

`core/options.py` tells how options are declared. A request that lower code reads is declared in
that code's own `options.py`, which should be quick to import. Shared groups are in
`files/options.py` (reading a table), `agents/options.py` (the subject, calling a model) and
`judges/options.py` (judging). `compare.py` and `summarize.py` are short examples.
"""
