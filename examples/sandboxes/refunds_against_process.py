"""The refund desk, with the shop's standard process as the baseline in place of doing nothing."""

from dataclasses import replace

import refunds

SANDBOX = replace(refunds.SANDBOX, baseline=refunds.standard_process)
