"""`eba release`: a run or a trial as a package that anyone can check, with its cards and checklist.

`package.py` is the way in. What a package shows of a track is up to that track
(`tracks/base/release.py`). Packages are checked in `verification/`.
"""
