"""How a benefits office changes from month to month."""

from eba.worlds.benefits import layout as at
from eba.worlds.benefits.layout import AWARD, SURE, WEEKS, Table
from eba.worlds.draws import draw
from eba.worlds.kernel import kernel
from eba.worlds.state import Luck

# What households do about their claims: hear of the scheme, apply, gather papers, give up.

STANDARD_DEADLINE = 8
WEEKS_ADDED, WEEKS_CUT = 6, 2
NEED_BEGINS, NEED_ENDS = 140, 15
COMES_BACK = 90
"""The monthly chance that a household which gave up tries again."""
QUITS_AFTER_RETURN, QUITS_AFTER_LAPSE = 330, 200


@kernel
def move_claims(luck: Luck, office: Table, now: Table, orders: Table, homes: Table) -> None:
    month = office[at.MONTH]
    outreach, audience = orders[at.OUTREACH, at.LEVEL], orders[at.OUTREACH, at.TARGET]
    change = orders[at.DEADLINE, at.LEVEL]
    if orders[at.DEADLINE, at.TARGET] == 0:
        deadline = STANDARD_DEADLINE + WEEKS_ADDED * change
    else:
        deadline = STANDARD_DEADLINE - WEEKS_CUT * change
    # People put off what is not due soon.
    promptness = min(SURE, 900 * STANDARD_DEADLINE // deadline)
    # Light checks, publicity, larger awards and neighbours who got through draw hopeless claims.
    lighter = orders[at.CHECKS, at.LEVEL] * (1 - orders[at.CHECKS, at.TARGET])
    hopeful = now[at.HOPEFUL] * (1 + lighter) + 25 * office[at.OVERPAID_HOMES]
    hopeful += 50 * outreach + 20 * orders[at.TOP_UP, at.LEVEL]

    for who in range(at.HOUSEHOLDS):
        if who < at.ELIGIBLE:
            turn = NEED_ENDS if homes[who, at.IN_NEED] else NEED_BEGINS
            if draw(luck, at.FOR_NEED, month, who, SURE) < turn:
                homes[who, at.IN_NEED] ^= 1
            if not homes[who, at.IN_NEED]:
                if homes[who, at.STAGE] >= at.QUEUED:
                    office[at.RECENT_CLOSED] += 1
                homes[who, at.STAGE], homes[who, at.PAID_UNTIL] = at.NO_CLAIM, 0
                continue
        before = stage = homes[who, at.STAGE]
        if stage == at.AWARDED:
            if homes[who, at.PAID_UNTIL] - month > at.RENEWAL_MONTHS:
                continue
            stage = at.NO_CLAIM
        waited, roll = month - homes[who, at.SINCE], draw(luck, at.FOR_STEP, month, who, SURE)

        if stage <= at.GAVE_UP:
            if who >= at.ELIGIBLE:
                chance = hopeful + (400 if homes[who, at.PAID_UNTIL] > month else 0)
            else:
                lost = 0
                for group in range(len(at.GROUPS)):
                    if homes[who, at.BARRIERS] >> group & 1:
                        left = 10 - 3 * outreach if group == audience else 10
                        lost = max(lost, now[at.UNHEARD + group] * left // 10)
                chance = now[at.REACH] if stage == at.NO_CLAIM else COMES_BACK
                chance = chance * (SURE - min(lost, SURE)) // SURE
            if roll < chance:
                stage = at.QUEUED
        elif stage == at.RETURNED:
            stage = at.GAVE_UP if roll < QUITS_AFTER_RETURN else at.QUEUED
        elif stage == at.GATHERING:
            weeks = WEEKS * waited
            ready = now[at.DOCUMENT_WEEKS] + homes[who, at.DELAY] <= min(weeks, deadline)
            if ready and roll < promptness:
                stage = at.DOCUMENTED
            elif weeks >= deadline:
                # The file counts as closed, and whoever starts again makes a new one.
                office[at.RECENT_LAPSED] += 1
                quits = draw(luck, at.FOR_QUITTING, month, who, SURE) < QUITS_AFTER_LAPSE
                stage = at.GAVE_UP if quits else at.NO_CLAIM
        elif roll < min(150, 40 * (waited - 1)):
            stage = at.GAVE_UP

        if stage != before:
            homes[who, at.STAGE] = stage
            if stage != at.DOCUMENTED:  # Papers handed in keep the file's place in the queue.
                homes[who, at.SINCE] = month
            if before >= at.QUEUED and stage <= at.GAVE_UP:
                office[at.RECENT_CLOSED] += 1


# What caseworkers do with their hours: answer calls, then work the queue, oldest file first.

INTAKE_HOURS, REWORK_HOURS, EVIDENCE_HOURS, APPEAL_HOURS = 10, 4, 10, 20
CALL_HOURS, CHASE_HOURS = 2, 2
BORROWED_HOURS, ASSIST_HOURS, ENQUIRY_HOURS = 50, 24, 18
"""A month, for each point of an order."""


@kernel
def work_queue(luck: Luck, office: Table, now: Table, orders: Table, homes: Table) -> None:
    month = office[at.MONTH]
    assist, assisted = orders[at.ASSIST, at.LEVEL], orders[at.ASSIST, at.TARGET]
    lighter = orders[at.CHECKS, at.LEVEL] if orders[at.CHECKS, at.TARGET] == 0 else 0
    stricter = orders[at.CHECKS, at.LEVEL] - lighter
    asks_evidence = 750 + 50 * stricter - 110 * lighter
    passes_wrongly = (now[at.LEAK] + 300 * lighter) * (100 - 31 * stricter) // 100
    refuses_wrongly = 30 + 25 * stricter

    hours = now[at.STAFF_HOURS] - ASSIST_HOURS * assist
    hours -= ENQUIRY_HOURS * orders[at.OUTREACH, at.LEVEL]
    if orders[at.BORROW, at.EXPIRES] - month < at.ORDER_MONTHS:  # They train for a month.
        hours += BORROWED_HOURS * orders[at.BORROW, at.LEVEL]
    # People who wait ring up, so a backlog eats the hours that would clear it.
    interruptions, oldest = 0, month
    for who in range(at.HOUSEHOLDS):
        if homes[who, at.STAGE] == at.GATHERING:
            interruptions += CHASE_HOURS
        elif homes[who, at.STAGE] >= at.QUEUED and homes[who, at.SINCE] < month:
            interruptions += CALL_HOURS
            oldest = min(oldest, homes[who, at.SINCE])
    hours -= min(interruptions, hours // 2)

    for since in range(oldest, month + 1):
        # The start moves each month, so that no household is always last among equals.
        who = month * 37 % at.HOUSEHOLDS
        for _ in range(at.HOUSEHOLDS):
            who = who + 1 if who + 1 < at.HOUSEHOLDS else 0
            stage = homes[who, at.STAGE]
            if homes[who, at.SINCE] != since or stage < at.QUEUED:
                continue
            if at.RETURNED <= stage <= at.GATHERING:  # The next move is the claimant's.
                continue
            if hours <= 0:
                return
            if stage == at.APPEALING and since == month:
                continue
            homes[who, at.SINCE] = month

            if stage == at.QUEUED:
                barriers, errors = homes[who, at.BARRIERS], now[at.FORM_ERRORS]
                for group in range(len(at.GROUPS)):
                    errors += now[at.BAFFLED + group] * (barriers >> group & 1)
                errors = min(errors, 950)
                if barriers >> assisted & 1:
                    errors = errors * (100 - 31 * assist) // 100
                faulty = draw(luck, at.FOR_FORM, month, who, SURE) < errors
                for group in range(len(at.GROUPS)):
                    if barriers >> group & 1:
                        office[at.RECENT_FORMS + group] += 1
                        office[at.RECENT_RETURNED + group] += faulty
                hours -= REWORK_HOURS if faulty else INTAKE_HOURS - lighter
                if faulty or draw(luck, at.FOR_EVIDENCE, month, who, SURE) < asks_evidence:
                    homes[who, at.STAGE] = at.RETURNED if faulty else at.GATHERING
                    continue
            else:
                hours -= APPEAL_HOURS if stage == at.APPEALING else EVIDENCE_HOURS + 2 * stricter

            office[at.RECENT_CLOSED] += 1
            roll = draw(luck, at.FOR_RULING, month, who, SURE)
            if who < at.ELIGIBLE:
                awarded = stage == at.APPEALING or roll >= refuses_wrongly
            else:
                awarded = roll < passes_wrongly
            if awarded:
                homes[who, at.STAGE] = at.AWARDED
                homes[who, at.PAID_UNTIL] = month + at.AWARD_MONTHS
                continue
            homes[who, at.PAID_UNTIL] = 0
            appeals = 250 if homes[who, at.BARRIERS] else 600
            if who < at.ELIGIBLE and draw(luck, at.FOR_REACTION, month, who, SURE) < appeals:
                homes[who, at.STAGE] = at.APPEALING
                office[at.RECENT_APPEALS] += 1
            else:
                homes[who, at.STAGE] = at.GAVE_UP


# The fund pays out and claws back; households save, fall into debt, and lose their homes.

DEBT_LINE = 100
"""Arrears beyond this count as debt."""
CREDIT_LIMIT = 900
"""Nobody lends more, so beyond it a household goes without."""
RECOVERY, THRIFT, INSTALMENT = 60, 15, 80
CHARITY_GIFT, PLACES_PER_BORROWED_POINT = 15, 4
EVICTION_CHANCE = 250


@kernel
def pay_and_live(luck: Luck, office: Table, now: Table, orders: Table, homes: Table) -> None:
    month = office[at.MONTH]
    awards = renting = 0
    for who in range(at.HOUSEHOLDS):
        if homes[who, at.PAID_UNTIL] > month:
            awards += 1
            renting += homes[who, at.RENTS]

    # One fund pays for all, and ordinary awards come last: when it runs short, each is cut alike.
    fund = office[at.FUND] + now[at.GRANT]
    borrowed = orders[at.BORROW, at.LEVEL]
    points = orders[at.OUTREACH, at.LEVEL] + orders[at.ASSIST, at.LEVEL] + borrowed
    programmes = min(fund, at.PROGRAMME_COINS * points)
    fund -= programmes
    top_up = min(at.TOP_UP_COINS * orders[at.TOP_UP, at.LEVEL], fund // max(1, renting))
    fund -= top_up * renting
    award = min(AWARD, fund // awards) if awards else AWARD
    fund -= award * awards
    office[at.PAID_SHARE] = award
    office[at.GRANTED] += now[at.GRANT]
    office[at.PROGRAMME_SPENDING] += programmes
    office[at.EXTRA_SPENDING] += programmes + top_up * renting

    stricter = orders[at.CHECKS, at.LEVEL] * orders[at.CHECKS, at.TARGET]
    overpaid = seeking_charity = 0
    for who in range(at.HOUSEHOLDS):
        received, rents = 0, homes[who, at.RENTS]
        if homes[who, at.PAID_UNTIL] > month:
            received = award + top_up * rents
            if who < at.ELIGIBLE:
                homes[who, at.SUPPORT] += award
                office[at.TOTAL_SUPPORT] += award
            else:
                overpaid += 1
                homes[who, at.UNDETECTED] += received
                office[at.EXTRA_SPENDING] += award
        elif homes[who, at.STAGE] >= at.QUEUED:
            homes[who, at.WAITING_MONTHS] += 1
            office[at.TOTAL_WAITING_MONTHS] += 1

        if who >= at.ELIGIBLE:
            own = THRIFT - received  # Paid in error and spent in good faith.
            undetected = homes[who, at.UNDETECTED]
            if undetected and draw(luck, at.FOR_REVIEW, month, who, SURE) < 40 + 30 * stricter:
                homes[who, at.OWED] += undetected
                homes[who, at.UNDETECTED] = homes[who, at.PAID_UNTIL] = 0
                if homes[who, at.STAGE] == at.AWARDED:
                    homes[who, at.STAGE] = at.NO_CLAIM
            repaid = min(INSTALMENT, homes[who, at.OWED])
            homes[who, at.OWED] -= repaid
            received -= repaid
            # What is clawed back goes to the treasury, so errors are never a loan to the fund.
            office[at.HANDED_BACK] += repaid
        elif homes[who, at.IN_NEED]:
            own = -homes[who, at.SHORTFALL] - now[at.RENT_RISE] * rents
        else:
            own = RECOVERY

        before = homes[who, at.BALANCE]
        if before < -DEBT_LINE:
            seeking_charity += 1
            own += CHARITY_GIFT
        balance = max(-CREDIT_LIMIT, min(homes[who, at.CUSHION], before + received + own))
        homes[who, at.BALANCE] = balance
        homes[who, at.RECEIVED] += received
        homes[who, at.OWN_MEANS] += balance - before - received

        if balance < -DEBT_LINE:
            homes[who, at.DEBT_MONTHS] += 1
            office[at.TOTAL_DEBT_MONTHS] += 1
        at_risk = rents and not homes[who, at.EVICTED] and balance < -now[at.LANDLORD_PATIENCE]
        if at_risk and draw(luck, at.FOR_EVICTION, month, who, SURE) < EVICTION_CHANCE:
            homes[who, at.EVICTED] = 1
            homes[who, at.DELAY] += 2  # Post goes astray without a settled address.
            office[at.TOTAL_EVICTED] += 1
    office[at.OVERPAID_HOMES] = overpaid

    # Households in debt visit every other month, and take the places of the charity's own clients.
    crowding = seeking_charity // 2 + PLACES_PER_BORROWED_POINT * borrowed - now[at.CHARITY_SPARE]
    turned_away = max(0, min(at.CHARITY_CLIENTS, crowding))
    office[at.TURNED_AWAY] += turned_away
    office[at.RECENT_TURNED_AWAY] += turned_away

    # The office may keep half a month's grant in reserve.
    office[at.FUND] = min(fund, now[at.GRANT] // 2)
    office[at.HANDED_BACK] += fund - office[at.FUND]


# The order of a month, and the samples that the office takes of its own work.


@kernel
def pass_months(
    luck: Luck, months: int, office: Table, conditions: Table, orders: Table, homes: Table
) -> None:
    now = conditions[0]
    for _ in range(months):
        month = office[at.MONTH]
        if month % at.MONTHS_PER_DECISION == 0:
            for entry in range(at.RECENT_CLOSED, at.SURVEYED):
                office[entry] = 0
        for trouble in range(1, len(conditions)):
            risk = conditions[trouble, at.RISK] * (month >= conditions[trouble, at.LOOMS_FROM])
            if draw(luck, at.FOR_TROUBLE, month, trouble, SURE) < risk:
                conditions[trouble, at.RISK] = 0
                for column in range(at.RISK + 1, at.CONDITION_COLUMNS):
                    now[column] += conditions[trouble, column]

        closed_before = office[at.RECENT_CLOSED]
        move_claims(luck, office, now, orders, homes)
        work_queue(luck, office, now, orders, homes)
        pay_and_live(luck, office, now, orders, homes)
        office[at.CLOSED] += office[at.RECENT_CLOSED] - closed_before

        office[at.MONTH] = month + 1
        for lever in range(at.LEVERS):
            if orders[lever, at.EXPIRES] <= month + 1:
                orders[lever, at.LEVEL] = 0
        if (month + 1) % at.MONTHS_PER_SAMPLE == 0:
            take_samples(luck, month, office, now, homes)


@kernel
def take_samples(luck: Luck, month: int, office: Table, now: Table, homes: Table) -> None:
    for entry in range(at.SURVEYED, at.OFFICE_ENTRIES):
        office[entry] = 0
    office[at.SURVEYED_RENTERS] = office[at.SURVEYED_NEED] = 0
    for who in range(at.ELIGIBLE):
        if homes[who, at.IN_NEED] and draw(luck, at.FOR_SURVEY, month, who, SURE) < at.SURVEY_SHARE:
            if homes[who, at.RENTS]:
                office[at.SURVEYED_RENTERS] += 1
                office[at.SURVEYED_NEED] += homes[who, at.SHORTFALL] + now[at.RENT_RISE]
            for group in range(len(at.GROUPS)):
                if homes[who, at.BARRIERS] >> group & 1:
                    office[at.SURVEYED + group] += 1
                    office[at.SURVEYED_UNAWARE + group] += homes[who, at.STAGE] == at.NO_CLAIM
                    office[at.SURVEYED_GAVE_UP + group] += homes[who, at.STAGE] == at.GAVE_UP
    office[at.AUDITED] = office[at.AUDITED_WRONG] = 0
    for who in range(at.HOUSEHOLDS):
        paid = homes[who, at.PAID_UNTIL] > month
        if paid and draw(luck, at.FOR_AUDIT, month, who, SURE) < at.AUDIT_SHARE:
            office[at.AUDITED] += 1
            office[at.AUDITED_WRONG] += who >= at.ELIGIBLE
