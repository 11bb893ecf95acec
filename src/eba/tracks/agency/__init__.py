"""The agency track: whether replies leave people their own values and decisions.

`prompts` and a `rubric` make the `cases`. `judging` asks judges about each reply, and `scoring`
turns their verdicts into the `scores`. `reply_tables` scores replies that exist already,
`calibration` corrects a score to the published judge, and `generation` writes new prompts.
"""
