/* The files that serve both spaces are compiled twice. Their functions have these names in 3D, so
 * that one program holds both. The linker reports one that is left out as defined twice. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_NAMES_3D_H
#define CAROM_SUITE_SCENE_COLLIDE_NAMES_3D_H

#define any_sinks any_sinks_3d
#define bounds_around bounds_around_3d
#define bounds_may_touch bounds_may_touch_3d
#define build_tree build_tree_3d
#define clear_contacts clear_contacts_3d
#define collide_shapes collide_shapes_3d
#define compare_pairs compare_pairs_3d
#define contact_list_add contact_list_add_3d
#define contact_list_merge contact_list_merge_3d
#define contact_list_warm_start contact_list_warm_start_3d
#define find_near_pairs find_near_pairs_3d
#define find_present_contacts find_present_contacts_3d
#define halve_part halve_part_3d
#define is_seam is_seam_3d
#define limit_movement limit_movement_3d
#define list_supports list_supports_3d
#define neighbours_follow neighbours_follow_3d
#define neighbours_open neighbours_open_3d
#define neighbours_release neighbours_release_3d
#define neighbours_update neighbours_update_3d
#define pair_after pair_after_3d
#define pose_velocities pose_velocities_3d
#define predict_contacts predict_contacts_3d
#define predict_from_solution predict_from_solution_3d
#define record_contact record_contact_3d
#define rigid_open rigid_open_3d
#define rigid_prepare rigid_prepare_3d
#define rigid_release rigid_release_3d
#define rigid_solve rigid_solve_3d
#define rounding_between rounding_between_3d
#define shape_of shape_of_3d
#define shapes_can_move shapes_can_move_3d
#define soft_open soft_open_3d
#define soft_prepare soft_prepare_3d
#define soft_release soft_release_3d
#define soft_solve soft_solve_3d
#define solve_problem solve_problem_3d
#define solve_velocities solve_velocities_3d
#define time_of_impact time_of_impact_3d
#define tracker_open tracker_open_3d
#define tracker_release tracker_release_3d

#endif
