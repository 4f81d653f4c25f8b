"""A market in Mesa: each trader picks a trend or a fundamental rule by recent profit. It keeps no cash or positions."""

import math

import mesa


class Trader(mesa.Agent):
    def __init__(self, model):
        super().__init__(model)
        self.strength, self.intensity = self.random.uniform(0.5, 1.5), self.random.uniform(1e3, 1e4)

    def step(self):
        market = self.model
        p_trend = 0.5 + 0.5 * math.tanh(self.intensity * market.trend_advantage)
        market.demand += self.strength * (market.trend if market.random.random() < p_trend else market.reversion)


class Market(mesa.Model):
    def __init__(self, traders):
        super().__init__(seed=0)
        self.traders = traders
        self.price = self.trend = self.reversion = self.trend_advantage = 0.0
        Trader.create_agents(self, traders)

    def step(self):
        self.demand = 0.0
        self.agents.do("step")
        change = 0.8 * self.demand / self.traders + self.random.gauss(0, 0.005)
        self.trend_advantage = 0.9 * self.trend_advantage + change * (self.trend - self.reversion)
        self.price += change
        self.trend, self.reversion = change, -0.1 * self.price

    def run(self, steps):
        for _ in range(steps):
            self.step()
