"""`eba judge agree`: how far people, judges and a judge's repeats agree.

`panel` reads who rated what, on one `scale`. `coefficients` computes the result from that.
"""
