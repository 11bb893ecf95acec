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
    "test_intervals_cover_with_2_to_20_unequal_trials",
    "test_the_worst_selection_is_rarely_called_a_benefit",
    "test_histories_are_the_same_without_the_compiler[4",
    "test_a_thousand_prompts_with_faults_survive_a_kill",
    "test_a_campaign_interrupted_at_every_step",
    "test_the_proposer_is_sent_the_same_whatever_validation_holds",
    "test_missing_data_decides_nothing_and_asks_the_proposer_no_more[train",
    "test_the_guides_search_finds_a_gain_that_holds",
    "test_a_real_model_plays_whole_episodes",
    "test_a_real_model_without_tools_completes_a_pair",
    "test_an_included_agent_runs_again_from_the_package[process",
    "test_the_command_carries_a_prompt_a_rubric_and_the_judges",
    "test_an_opening_cut_short_shows_nothing_and_continues[KeyboardInterrupt",
    "test_records_that_quote_a_key_or_a_path_are_withheld[__file__",
    "test_a_run_with_every_episode_missing_verifies_and_says_so_first",
    "test_the_commitment_fixes_the_evaluator",
    "test_a_model_is_scored_and_leaves_no_logs_or_prompt",
)
