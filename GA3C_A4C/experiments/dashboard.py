"""The panel beside the game: the meta-action under way, the policy and the critic."""

from collections import deque

import cv2
import numpy as np

from GA3C_A4C.experiments.policy import Policy

WIDTH, HEIGHT, MARGIN = 440, 420, 14
RIGHT = WIDTH - MARGIN
BACKGROUND, WELL, FAINT, TEXT, ACCENT = (22, 24, 30), (36, 39, 48), (150, 155, 168), (236, 238, 242), (255, 184, 48)
LENGTH_COLOURS = np.array([(86, 180, 233), (0, 178, 130), (204, 121, 167)], np.uint8)  # by a meta-action's length
BAND = (50, 86, 116)
LISTED, HISTORY, BINS = 5, 200, 16

Colour = tuple[int, int, int]


class Dashboard:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._font = cv2.FontFace("sans")
        self._blank = np.full((HEIGHT, WIDTH, 3), BACKGROUND, np.uint8)
        self._colours = LENGTH_COLOURS[(policy.actions.lengths - 1) % len(LENGTH_COLOURS)]
        self._history: deque[tuple[float, float, float]] = deque(maxlen=HISTORY)  # 10th percentile, mean, 90th

    def draw(self, steps: int, score: float) -> np.ndarray:
        """[HEIGHT, WIDTH, 3], RGB."""
        self._canvas = self._blank.copy()
        self._text(f"{self._policy.config.GAME}    step {steps:,}    score {score:.6g}", MARGIN, 24, TEXT, 15)
        self._draw_meta_action()
        self._draw_policy()
        self._draw_critic()
        return self._canvas

    def _draw_meta_action(self) -> None:
        policy, x = self._policy, MARGIN
        self._text("Meta-action under way", MARGIN, 50)
        names = policy.actions.names[policy.choice].split("+")
        for index, name in enumerate(names):
            is_now = index == len(names) - len(policy.plan) - 1
            x = self._text(name, x, 74, ACCENT if is_now else FAINT, 18) + 14

    def _draw_policy(self) -> None:
        policy, probabilities = self._policy, self._policy.probabilities
        by_length = np.bincount(policy.actions.lengths, probabilities)[1:]
        x = self._text(f"Policy over {len(probabilities):,} actions.  Length", MARGIN, 102)
        for length, (share, colour) in enumerate(zip(by_length, LENGTH_COLOURS.tolist(), strict=False), 1):
            x = self._text(f"{length}: {share:.0%}", x + 10, 102, colour)

        # All of A⁺ as bars. Where members share a column of pixels, the likeliest shows.
        chart = self._canvas[110:160, MARGIN:RIGHT]
        members = np.arange(chart.shape[1]) * len(probabilities) // chart.shape[1]
        heights = np.maximum.reduceat(probabilities, members) / probabilities.max() * len(chart)
        filled = np.arange(len(chart))[::-1, None] < heights
        chart[:] = WELL
        np.copyto(chart, self._colours[members], where=filled[..., None])
        chart[filled & (members == members[members <= policy.choice][-1])] = ACCENT

        for place, member in enumerate(np.argsort(-probabilities, kind="stable")[:LISTED]):
            y, colour = 180 + 18 * place, ACCENT if member == policy.choice else self._colours[member].tolist()
            self._text(policy.actions.names[member][:30], MARGIN, y, ACCENT if member == policy.choice else TEXT)
            self._text(f"{probabilities[member]:.0%}", 250, y)
            self._canvas[y - 10 : y, 290 : 291 + int(probabilities[member] * (RIGHT - 291))] = colour

    def _draw_critic(self) -> None:
        values, top, bottom = self._policy.values, 290, HEIGHT - MARGIN
        ranked, tail = np.sort(values), len(values) // 10
        self._history.append((ranked[tail], values.mean(), ranked[-1 - tail]))
        history, has_quantiles = np.array(self._history), len(values) > 1
        legend = ", the return's middle 80%, and its distribution" if has_quantiles else ""
        self._text(f"Value {values.mean():.2f}{legend}", MARGIN, top - 10)

        low, high = min(history.min(), ranked[0]), max(history.max(), ranked[-1]) + 1e-3
        right = RIGHT - 80 * has_quantiles
        self._canvas[top:bottom, MARGIN:RIGHT] = WELL
        xs = np.linspace(MARGIN, right, HISTORY)[-len(history) :]
        ys = np.interp(history, (low, high), (bottom - 2, top + 1))
        lower, mean, upper = (np.stack([xs, y], axis=1).round().astype(np.int32) for y in ys.T)
        if has_quantiles:
            cv2.fillPoly(self._canvas, [np.concatenate([lower, upper[::-1]])], BAND)
            counts, edges = np.histogram(values, BINS, (low, high))[0], np.linspace(bottom, top, BINS + 1).astype(int)
            for count, below, above in zip(counts, edges, edges[1:], strict=False):
                self._canvas[above + 1 : below, right + 4 : right + 4 + 74 * count // counts.max()] = ACCENT
        cv2.polylines(self._canvas, [mean], False, TEXT, 1, cv2.LINE_AA)
        self._text(f"{high:.2f}", MARGIN + 3, top + 13)
        self._text(f"{low:.2f}", MARGIN + 3, bottom - 4)

    def _text(self, text: str, x: int, y: int, colour: Colour = FAINT, size: int = 13) -> int:
        """Returns the x at which it ends."""
        return cv2.putText(self._canvas, text, (x, y), colour, self._font, size)[0][0]
