"""A walk-in clinic in SimPy. It knows nothing of EBA."""

import random

import simpy


class Clinic:
    def __init__(self, seed):
        self.random, self.clock = random.Random(seed), simpy.Environment()
        self.queue, self.minutes_waited = simpy.Store(self.clock), 0
        self.clock.process(self.arrivals(per_hour=self.random.uniform(2, 7)))
        self.clock.process(self.doctor(until=float("inf")))
        self.clock.process(self.count_waiting())

    def arrivals(self, per_hour):
        while True:
            yield self.clock.timeout(self.random.expovariate(per_hour / 60))
            yield self.queue.put(self.clock.now)

    def doctor(self, until):
        while self.clock.now < until:
            with self.queue.get() as patient:
                yield patient | self.clock.timeout(1)
            if patient.triggered:
                yield self.clock.timeout(self.random.expovariate(1 / 15))

    def count_waiting(self):
        while True:
            yield self.clock.timeout(1)
            self.minutes_waited += len(self.queue.items)
