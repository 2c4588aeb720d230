"""A memory task through Gymnasium: see a sign, walk a corridor, then turn as the sign said."""

import gymnasium as gym

import evomata as em

SIGN_LEFT, SIGN_RIGHT, CORRIDOR, JUNCTION = range(4)
LEFT, RIGHT, FORWARD = range(3)


class TMaze(gym.Env):
    observation_space = gym.spaces.Discrete(4)
    action_space = gym.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = int(self.np_random.integers(2))
        self.distance = int(self.np_random.integers(2, 12))
        return (SIGN_LEFT, SIGN_RIGHT)[self.side], {}

    def step(self, action):
        if action != FORWARD or self.distance == 0:
            return JUNCTION, float(self.distance == 0 and action == self.side), True, False, {}
        self.distance -= 1
        return CORRIDOR if self.distance else JUNCTION, 0.0, False, False, {}


def reward(machine, seed):
    """Of one episode. With a parameter `seed`, every generation meets a new maze."""
    maze, runner = TMaze(), machine.runner()
    (seen, _), total, over = maze.reset(seed=seed), 0, False
    while not over:
        seen, earned, over, _, _ = maze.step(runner.step(seen))
        total += earned
    return total


def main():
    result = em.evolve(em.Task(range(4), range(3), reward, goal=1), em.Climb(states=3), seed=1)
    print(result, result.best, sep="\n")
    return result


if __name__ == "__main__":
    main()
