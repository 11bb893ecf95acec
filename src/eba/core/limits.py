"""How much input EBA takes. A test checks docs/limits.md against this."""

MEBIBYTE = 2**20

LARGEST_TABLE = 1024 * MEBIBYTE
LARGEST_SUITE = 1024 * MEBIBYTE
LARGEST_DOCUMENT = 64 * MEBIBYTE
LARGEST_RECORD = 256 * MEBIBYTE
LARGEST_TEXT = MEBIBYTE
LARGEST_UNPACKED = 2048 * MEBIBYTE

MOST_ROWS = 10_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 200_000_000
MOST_SHEET_CELLS = 50_000_000
LONGEST_CELL = 1_000_000
LONGEST_TABLE_LINE = 4_000_000
ROWS_SEARCHED = 200

DEEPEST_NESTING = 100
LONGEST_INTEGER = 300  # digits, so that every integer also fits a float
LARGEST_AMOUNT = 1e90
"""Of a simulator's score. The square of a larger one could overflow."""
MOST_CASES = 1_000_000
MOST_SUBGROUPS = 400

LONGEST_REPLY = 100_000
LONGEST_AGENCY_REPLY = 400_000  # more than the token cap allows
LONGEST_JUDGED_TRACE = 400_000  # about 100,000 tokens
MOST_CALLS_IN_A_REPLY = 1_000
MOST_CALLS_IN_A_CASE = 1_000
LONGEST_ARGUMENTS = 20_000
DEEPEST_ARGUMENTS = 8

LONGEST_OUTPUT_LINE = 4 * MEBIBYTE
LARGEST_OUTPUT = 16 * MEBIBYTE  # of a command, for one request
MOST_OUTPUT_LINES = 100_000

LARGEST_BODY = LONGEST_OUTPUT_LINE  # so that a client's answer is graded if a command's would be
DEEPEST_BODY = DEEPEST_NESTING
REQUESTS_A_SECOND = 300
MOST_SERVED_EPISODES = 10_000  # in each world of a run, since a client is sent the whole list


def is_too_deep(value: object) -> bool:
    """Parsers accept nesting so deep that recursive code would later overflow the stack."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEEPEST_NESTING):
        if not level:
            break
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)
