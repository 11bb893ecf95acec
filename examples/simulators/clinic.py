from clinic_model import Clinic

import eba


class Shift:
    def reset(self, seed):
        self.clinic = Clinic(seed)
        return {"hour": 0, "waiting": 0}

    def step(self, locums):
        clinic, clock = self.clinic, self.clinic.clock
        waited = clinic.minutes_waited
        for _ in range(locums):
            clock.process(clinic.doctor(until=clock.now + 60))
        clock.run(until=clock.now + 60)
        hours_waited = (clinic.minutes_waited - waited) / 60
        seen = {"hour": clock.now // 60, "waiting": len(clinic.queue.items)}
        return seen, -hours_waited - 1.5 * locums


WORLD = eba.worlds.from_simulator(
    Shift, name="clinic", actions={"CALL_LOCUM": 1}, do_nothing=0, decisions=8, budget=4
)
