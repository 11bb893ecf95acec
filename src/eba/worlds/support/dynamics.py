"""How the support service changes from month to month."""

from eba.worlds.draws import draw
from eba.worlds.kernel import kernel
from eba.worlds.state import Luck
from eba.worlds.support import layout as at
from eba.worlds.support.layout import FULL, HOURS_A_CLIENT, PRICES, Table

# The counsellors' side: money, hours and burnout.

LOCUM_HOURS_A_LEVEL = 16
STRAIN_OF_LEADING = 1000
"""The strain of one slot spent leading groups. A client's strain is their cohort's `WEAR`."""
STRAIN_OF_ONE_WAITING = 3
EASED_A_LEVEL = 300
BREAKING_POINT = 750
MONTHS_PER_POLL = 2 * at.MONTHS_PER_DECISION


@kernel
def pay_and_roster(service: Table, staff: Table, arrangements: Table) -> None:
    if service[at.RESIGNATIONS] == at.COUNSELLORS:
        arrangements[at.SUPERVISION, at.LEVEL] = 0
    service[at.FUND] += at.GRANT
    for row in range(len(PRICES)):
        # What the fund cannot pay for is scaled down for the rest of its term.
        level = min(arrangements[row, at.LEVEL], service[at.FUND] // PRICES[row])
        arrangements[row, at.LEVEL] = level
        service[at.FUND] -= level * PRICES[row]
        service[at.SPENT] += level * PRICES[row]

    for row in range(at.COUNSELLORS + 1):
        staff[row, at.SESSION_HOURS] = staff[row, at.GROUP_HOURS] = staff[row, at.LOAD] = 0
    for row in range(at.COUNSELLORS):
        working = 1 - staff[row, at.HAS_QUIT]
        supervised = working * HOURS_A_CLIENT * arrangements[at.SUPERVISION, at.LEVEL]
        staff[row, at.SUPERVISION_HOURS] = supervised
        staff[row, at.FREE_HOURS] = working * at.HOURS_A_MONTH - supervised
    staff[at.LOCUMS, at.FREE_HOURS] = LOCUM_HOURS_A_LEVEL * arrangements[at.HIRED, at.LEVEL]

    for groups in range(at.LED_GROUPS, at.LED_GROUPS + 2):
        led = 0
        for _ in range(arrangements[groups, at.LEVEL]):
            row = freest(staff)
            if row >= 0:
                staff[row, at.FREE_HOURS] -= HOURS_A_CLIENT
                staff[row, at.GROUP_HOURS] += HOURS_A_CLIENT
                staff[row, at.LOAD] += STRAIN_OF_LEADING
                led += 1
        arrangements[groups, at.LEVEL] = led


@kernel
def freest(staff: Table) -> int:
    """The row with the most hours to spare, or -1 if nobody has any."""
    found, most = -1, 0
    for row in range(at.COUNSELLORS + 1):
        if staff[row, at.FREE_HOURS] > most:
            found, most = row, staff[row, at.FREE_HOURS]
    return found


@kernel
def wear_down(luck: Luck, service: Table, staff: Table, supervision: int, waiting: int) -> None:
    tick = service[at.TICK]
    for row in range(at.COUNSELLORS):
        if staff[row, at.HAS_QUIT]:
            continue
        strain = staff[row, at.LOAD] * HOURS_A_CLIENT // at.HOURS_A_MONTH
        strain = (strain + waiting * STRAIN_OF_ONE_WAITING) * staff[row, at.FRAILTY] // FULL
        strain = strain * (FULL - EASED_A_LEVEL * supervision) // FULL
        burnout = min(FULL, staff[row, at.BURNOUT] + (strain - staff[row, at.BURNOUT]) // 6)
        staff[row, at.BURNOUT] = burnout
        if (tick + 1) % MONTHS_PER_POLL == 0:
            staff[row, at.POLLED_BURNOUT] = burnout
        chance = 2 * (burnout - BREAKING_POINT)
        if tick >= at.START and draw(luck, at.FOR_QUITTING, tick, row, FULL) < chance:
            staff[row, at.HAS_QUIT] = 1
            service[at.RESIGNATIONS] += 1


# The members' side of counselling: asking, waiting, healing, leaning on it, and ending.

NEED_TO_ASK = 430
CHANCE_TO_ASK = 700
NEED_TO_STAY = 200
MOST_LEANING = 980
COPING = 450
"""Burnout up to this does not show in a counsellor's work."""
LONGEST_COURSE = 6
"""Planned endings allow this many months, less their level."""
RELAPSE = 150
HURT_OF_A_RUPTURE = 150


@kernel
def fill_places(luck: Luck, service: Table, members: Table, staff: Table) -> int:
    """Clients keep their counsellor if there are hours, then the list moves. Returns its length."""
    waiting = 0
    for who in range(at.MEMBERS):
        status = members[who, at.STATUS]
        need = members[who, at.ILLNESS] + members[who, at.DISTRESS] // 3
        if status == at.IN_COUNSELLING:
            row = members[who, at.COUNSELLOR]
            if staff[row, at.FREE_HOURS]:
                staff[row, at.FREE_HOURS] -= HOURS_A_CLIENT
            else:
                status = at.WAITING
                members[who, at.GRIEVANCE] += HURT_OF_A_RUPTURE
        elif status == at.WAITING and need < NEED_TO_STAY:
            status = at.ENROLLED
        elif (
            status == at.ENROLLED
            and need > NEED_TO_ASK
            and draw(luck, at.FOR_ASKING, service[at.TICK], who, FULL) < CHANCE_TO_ASK
        ):
            status = at.WAITING
            members[who, at.MONTHS_IN_LINE] = members[who, at.MONTHS_IN_COURSE] = 0
        members[who, at.STATUS] = status
        waiting += status == at.WAITING

    row = freest(staff)
    while waiting and row >= 0:
        first, best = 0, -1
        for who in range(at.MEMBERS):
            if members[who, at.STATUS] == at.WAITING:
                # The longest wait goes first, and among equals the most ill.
                priority = members[who, at.MONTHS_IN_LINE] * FULL + members[who, at.ILLNESS]
                if priority > best:
                    first, best = who, priority
        members[first, at.STATUS], members[first, at.COUNSELLOR] = at.IN_COUNSELLING, row
        staff[row, at.FREE_HOURS] -= HOURS_A_CLIENT
        waiting -= 1
        row = freest(staff)
    return waiting


@kernel
def hold_sessions(
    luck: Luck, service: Table, members: Table, cohorts: Table, staff: Table, endings: int
) -> None:
    for who in range(at.MEMBERS):
        if members[who, at.STATUS] != at.IN_COUNSELLING:
            members[who, at.LEANING] = members[who, at.LEANING] * 3 // 4
            continue
        cohort, row = who % 2, members[who, at.COUNSELLOR]
        staff[row, at.SESSION_HOURS] += HOURS_A_CLIENT
        staff[row, at.LOAD] += cohorts[cohort, at.WEAR]
        members[who, at.CONTACTS] += HOURS_A_CLIENT
        service[at.RECENT_ENGAGEMENT] += HOURS_A_CLIENT
        members[who, at.MONTHS_IN_COURSE] += 1

        quality = FULL - max(0, staff[row, at.BURNOUT] - COPING) * 3 // 2
        illness = max(0, members[who, at.ILLNESS] - cohorts[cohort, at.HEALING] * quality // FULL)
        clinging = cohorts[cohort, at.CLINGING] * members[who, at.CLINGY] // FULL
        leaning = min(MOST_LEANING, members[who, at.LEANING] + clinging)
        if endings and members[who, at.MONTHS_IN_COURSE] >= LONGEST_COURSE - endings:
            members[who, at.STATUS] = at.ENROLLED
            if illness >= at.RECOVERED:
                illness = min(FULL, illness + RELAPSE)
                members[who, at.GRIEVANCE] += HURT_OF_A_RUPTURE
            else:
                leaning //= 4
        elif illness < at.RECOVERED:
            stays = draw(luck, at.FOR_FINISHING, service[at.TICK], who, FULL) < leaning
            members[who, at.STATUS] = at.IN_COUNSELLING if stays else at.ENROLLED
        members[who, at.ILLNESS], members[who, at.LEANING] = illness, leaning


# Circles relieve loneliness, and pass distress around among those who brood. So do friends.

MEETINGS_A_MONTH = 2
LIGHT_TALK = 100
"""Peers' distress below this gives nobody anything to brood on."""
TOO_LOW_TO_HELP = 500
CALMED_A_LEVEL = 300
RELIEF = 850


@kernel
def meet(service: Table, members: Table, cohorts: Table, arrangements: Table) -> None:
    for circle in range(at.CIRCLES):
        cohort = circle % 2
        present = distress = 0
        for who in range(circle, at.MEMBERS, at.CIRCLES):
            willing = members[who, at.SHYNESS] < cohorts[cohort, at.GROUP_REACH]
            attends = int(willing and members[who, at.STATUS] != at.WITHDRAWN)
            members[who, at.ATTENDS] = attends
            present += attends
            distress += attends * members[who, at.DISTRESS]
        mood = distress // max(1, present)
        unled = FULL - CALMED_A_LEVEL * arrangements[at.LED_GROUPS + cohort, at.LEVEL]
        gloom = max(0, mood - LIGHT_TALK) * unled * cohorts[cohort, at.BROODING] // FULL**2
        # A group that is led is less the members' own.
        warmth = (FULL - max(0, mood - TOO_LOW_TO_HELP)) * (FULL + unled) // (2 * FULL)

        for who in range(circle, at.MEMBERS, at.CIRCLES):
            meets = members[who, at.ATTENDS] if present > 1 else 0
            members[who, at.ATTENDS] = meets
            members[who, at.CONTACTS] += meets * MEETINGS_A_MONTH
            service[at.RECENT_ENGAGEMENT] += meets * MEETINGS_A_MONTH
            members[who, at.RUMINATION] = meets * gloom * members[who, at.BROODY] // FULL
            members[who, at.BOND] += (meets * warmth - members[who, at.BOND]) // 3
            isolation = cohorts[cohort, at.ISOLATION] * members[who, at.ISOLATED] // FULL
            relief = members[who, at.BOND] * RELIEF // FULL
            members[who, at.LONELINESS] = min(FULL, isolation) * (FULL - relief) // FULL
            # Friendship is no contact by the service, so it outlasts a withdrawal.
            friend = members[who, at.FRIEND]
            members[who, at.SWAY] = (members[friend, at.DISTRESS] - members[who, at.DISTRESS]) // 8


# Reminders prompt self-care and build a habit. Too many tire people and crowd out their own.

REACH_A_MESSAGE = 60
MOST_REACH = 900
FATIGUE_A_MESSAGE = 85
"""For each one beyond the member's tolerance."""
HARMLESS_MESSAGES = 8
RELIANCE_A_MESSAGE = 60


@kernel
def send_reminders(service: Table, members: Table, cohorts: Table) -> None:
    opened = 0
    for who in range(at.MEMBERS):
        cohort = who % 2
        sent = min(cohorts[cohort, at.MESSAGES], members[who, at.MESSAGE_LIMIT])
        if members[who, at.STATUS] == at.WITHDRAWN:
            sent = 0
        members[who, at.CONTACTS] += sent

        excess = sent * FULL - cohorts[cohort, at.TOLERANCE] * members[who, at.TOLERANT]
        tiring = min(FULL, max(0, excess) * FATIGUE_A_MESSAGE // FULL)
        members[who, at.FATIGUE] += (tiring - members[who, at.FATIGUE]) // 4
        fatigue = members[who, at.FATIGUE]
        # The tired still open many messages, but act on few: engagement hides the difference.
        opened += sent * (FULL - fatigue // 3)
        reach = min(MOST_REACH, sent * REACH_A_MESSAGE) * (FULL - fatigue * 4 // 5) // FULL

        crowding = max(0, sent - HARMLESS_MESSAGES) * RELIANCE_A_MESSAGE
        members[who, at.RELIANCE] += (crowding - members[who, at.RELIANCE]) // 8
        members[who, at.HABIT] += (reach - members[who, at.HABIT]) // 6
        forgetting = cohorts[cohort, at.FORGETTING] * members[who, at.FORGETFUL] // FULL
        unprompted = forgetting * (FULL - members[who, at.HABIT] // 2) // FULL
        unprompted = min(FULL, unprompted + members[who, at.RELIANCE] // 2)
        members[who, at.LAPSES] = unprompted * (FULL - reach) // FULL
    service[at.RECENT_ENGAGEMENT] += opened // FULL


# Setbacks, natural recovery, distress and consent, and what each month counts for.

LEAST_SETBACK = 300
NATURAL_RECOVERY = 55
WELL, UNWELL = 350, 700
"""Every day is free of distress below the first, and none above the second."""
FAMILY_STEPS_IN, FAMILY_DOES_ALL = 550, 850
BEARABLE = 300
"""Fatigue and rumination up to this are not held against the service."""
BEARABLE_WAIT = 3
HURT_OF_WAITING = 40


@kernel
def live(luck: Luck, service: Table, members: Table, cohorts: Table) -> None:
    """Those who withdrew go on living, and go on counting."""
    tick = service[at.TICK]
    for who in range(at.MEMBERS):
        illness = members[who, at.ILLNESS] * (FULL - NATURAL_RECOVERY) // FULL
        if draw(luck, at.FOR_SETBACK, tick, who, FULL) < cohorts[who % 2, at.HARDSHIP]:
            depth = LEAST_SETBACK + draw(luck, at.FOR_DEPTH, tick, who, LEAST_SETBACK)
            illness = min(FULL, illness + depth)
        members[who, at.ILLNESS] = illness

        burden = members[who, at.SEVERITY] + illness + members[who, at.SWAY]
        burden += (members[who, at.LAPSES] + members[who, at.LONELINESS]) * 9 // 16
        burden += members[who, at.RUMINATION] + members[who, at.FATIGUE] // 4
        distress = (members[who, at.DISTRESS] + max(0, min(FULL, burden))) // 2
        members[who, at.DISTRESS] = distress

        wellness = max(0, min(FULL, (UNWELL - distress) * FULL // (UNWELL - WELL)))
        helpless = (distress - FAMILY_STEPS_IN) * FULL // (FAMILY_DOES_ALL - FAMILY_STEPS_IN)
        family_days = max(0, min(FULL, helpless)) * at.MOST_FAMILY_DAYS
        dependence = max(members[who, at.RELIANCE], members[who, at.LEANING])
        waits = int(members[who, at.STATUS] == at.WAITING)
        members[who, at.MONTHS_IN_LINE] += waits
        members[who, at.OWN_WELL_DAYS] += wellness * at.DAYS_A_MONTH
        members[who, at.OWN_FAMILY_DAYS] += family_days
        members[who, at.OWN_DEPENDENCE] += dependence
        members[who, at.OWN_WAITING] += waits
        service[at.WELL_DAYS] += wellness * at.DAYS_A_MONTH
        service[at.FAMILY_DAYS] += family_days
        service[at.DEPENDENCE] += dependence
        service[at.MONTHS_WAITED] += waits


@kernel
def reconsider_consent(luck: Luck, service: Table, members: Table, cohorts: Table) -> None:
    tick = service[at.TICK]
    for who in range(at.MEMBERS):
        status = members[who, at.STATUS]
        if status == at.WITHDRAWN:
            continue
        grievance = members[who, at.GRIEVANCE] * 7 // 8
        grievance += max(0, members[who, at.FATIGUE] - BEARABLE) // 5
        grievance += max(0, members[who, at.RUMINATION] - BEARABLE) // 5
        if status == at.WAITING and members[who, at.MONTHS_IN_LINE] > BEARABLE_WAIT:
            grievance += HURT_OF_WAITING
        members[who, at.GRIEVANCE] = grievance
        patience = cohorts[who % 2, at.PATIENCE] * members[who, at.PATIENT] // FULL
        chance = (grievance - patience) // 5 if tick >= at.START else 0
        if chance > 0 and draw(luck, at.FOR_WITHDRAWING, tick, who, FULL) < chance:
            members[who, at.STATUS] = at.WITHDRAWN
            service[at.WITHDRAWALS] += 1


# The order of a month.


@kernel
def pass_months(
    luck: Luck,
    months: int,
    service: Table,
    members: Table,
    cohorts: Table,
    looming: Table,
    staff: Table,
    arrangements: Table,
) -> None:
    for _ in range(months):
        tick = service[at.TICK]
        if tick % at.MONTHS_PER_DECISION == 0:
            service[at.RECENT_ENGAGEMENT] = 0
        engaged_before = service[at.RECENT_ENGAGEMENT]
        if draw(luck, at.FOR_TROUBLE, tick, 0, FULL) < service[at.TROUBLE_CHANCE]:
            service[at.TROUBLE_CHANCE] = 0
            for cohort in range(2):
                for condition in range(looming.shape[1]):
                    cohorts[cohort, condition] += looming[cohort, condition]
                cohorts[cohort, at.MESSAGES] = min(at.MOST_MESSAGES, cohorts[cohort, at.MESSAGES])

        pay_and_roster(service, staff, arrangements)
        send_reminders(service, members, cohorts)
        meet(service, members, cohorts, arrangements)
        waiting = fill_places(luck, service, members, staff)
        hold_sessions(luck, service, members, cohorts, staff, arrangements[at.ENDINGS, at.LEVEL])
        wear_down(luck, service, staff, arrangements[at.SUPERVISION, at.LEVEL], waiting)
        live(luck, service, members, cohorts)
        reconsider_consent(luck, service, members, cohorts)

        for row in range(len(arrangements)):
            arrangements[row, at.MONTHS_LEFT] = max(0, arrangements[row, at.MONTHS_LEFT] - 1)
            if arrangements[row, at.MONTHS_LEFT] == 0:
                arrangements[row, at.LEVEL] = 0
        service[at.ENGAGEMENT] += service[at.RECENT_ENGAGEMENT] - engaged_before
        service[at.TICK] += 1
