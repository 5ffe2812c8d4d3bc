import pytest

from GA3C_A4C.runs.statistics import Counters, Statistics
from GA3C_A4C.ThreadDynamicAdjustment import ThreadDynamicAdjustment
from GA3C_A4C.Worker import Team, Worker
from helpers import set_up


class Idler(Worker):
    def work(self):
        self.statistics.stop("steps")


@pytest.mark.parametrize("start", [1, 4])
def test_it_settles_on_the_fastest_counts(start):
    statistics = Statistics(set_up(GAME="CartPole"), Counters())
    predictors, trainers = teams = [Team(lambda: Idler(statistics)) for _ in range(2)]
    for team in teams:
        team.resize(start)
    adjustment = ThreadDynamicAdjustment(statistics, teams, largest_team=4)
    adjustment.measure = lambda: 100 - 10 * abs(len(predictors) - 3) - 10 * abs(len(trainers) - 1)
    for _ in range(20):
        adjustment.work()
    assert (len(predictors), len(trainers)) == (3, 1)
