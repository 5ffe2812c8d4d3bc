"""SYNC=True: one thread drives a predictor and a trainer in turn, so that a seed fixes the whole run."""

from GA3C_A4C.Experience import Order
from GA3C_A4C.ThreadPredictor import ThreadPredictor
from GA3C_A4C.ThreadTrainer import ThreadTrainer
from GA3C_A4C.Worker import Worker


class ThreadLockstep(Worker):
    def __init__(self, predictor: ThreadPredictor, trainer: ThreadTrainer, groups: int) -> None:
        super().__init__(predictor.statistics)
        self._predictor, self._trainer, self._groups = predictor, trainer, groups
        self._steps_in_batch = 0  # of each game

    def work(self) -> None:
        pipeline = self._predictor.pipeline
        if not (requests := pipeline.prediction_queue.take_all(self._groups)):
            return
        self._predictor.serve(requests)
        if self._steps_in_batch == pipeline.config.TIME_MAX:
            self._steps_in_batch = 0
            for batch in pipeline.batcher.flush():
                self._trainer.train(batch)
            # The old weights gave the batch its last values. The new ones choose the next actions.
            self._predictor.predict([row for request in requests.values() for row in request.decide], evaluate=[])
        self._steps_in_batch += 1
        order = Order(pipeline.batcher.dependent, cut=self._steps_in_batch == pipeline.config.TIME_MAX)
        pipeline.prediction_queue.answer(requests, order)
