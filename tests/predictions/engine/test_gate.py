import pytest

from predictions.engine.gate import still_needed


@pytest.mark.parametrize(
    ("includes", "excludes", "sentence"),
    [
        (0, 0, "Suggestions need 50 more decisions, with at least 5 more includes and 5 more excludes."),
        (4, 30, "Suggestions need 16 more decisions, with at least 1 more include."),
        (9, 40, "Suggestions need 1 more decision."),
        (2, 47, "Suggestions need 3 more includes."),
        (90, 4, "Suggestions need 1 more exclude."),
    ],
)
def test_too_few_labels_keep_the_gate_shut_however_good_the_model(includes, excludes, sentence):
    assert still_needed(includes, excludes, 1.0) == sentence


def test_the_gate_opens_at_fifty_labels_five_of_each_and_an_auc_of_0_7():
    assert still_needed(5, 45, 0.7) is None
    assert "AUC is 0.69" in still_needed(5, 45, 0.6999)
    assert "once the model has been checked" in still_needed(5, 45, None)


def test_suggestions_once_earned_stay_until_the_auc_is_near_chance():
    assert still_needed(31, 89, 0.62)
    assert still_needed(31, 89, 0.62, earned=True) is None
    assert "AUC is 0.54" in still_needed(11, 89, 0.54, earned=True)
    assert still_needed(64, 36, 0.53, earned=True) is None
    assert "AUC is 0.49" in still_needed(64, 36, 0.495, earned=True)
    assert still_needed(4, 89, 0.9, earned=True) == "Suggestions need 1 more include."
