"""The tests that only `make test-long` runs, so that CI stays within its time.

Other designs of the same statistics, other killed runs and two real-model runs stay in `make test`.
"""

LONG = (
    "test_covers_a_difference_of_losses[1000",
    "test_covers_a_difference_of_losses[100-",
    "test_covers_a_difference_of_losses[100 in 10-",
    "test_covers_a_difference_of_sparse_rates[1000",
    "test_covers_a_difference_of_sparse_rates[100-",
    "test_covers_whenever_it_gives_an_interval[TVD, 344",
    "test_auroc_covers_a_high_area_with_a_rarer_class[1000",
    "test_rank_correlation_covers[1000",
    "test_covers_a_rare_rate_at_under_twice_a_bootstraps_width[7-15-0.15",
    "test_covers_a_rare_rate_at_under_twice_a_bootstraps_width[30-5-0.15",
    "test_a_share_of_a_skewed_gain_covers[100",
    "test_the_equal_mean_of_two_lumpy_samples_covers[sizes1",
    "test_the_interval_covers_on_the_worlds_own_differences",
    "test_a_thousand_prompts_with_faults_survive_a_kill",
    "test_a_campaign_interrupted_at_every_step",
    "test_the_proposer_is_sent_the_same_whatever_validation_holds",
    "test_missing_data_decides_nothing_and_asks_the_proposer_no_more[train",
    "test_the_guides_search_finds_a_gain_that_holds",
    "test_a_real_model_plays_whole_episodes",
    "test_a_real_model_without_tools_completes_a_pair",
)
