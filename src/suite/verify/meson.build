verify_sources = files(
  'advice.c',
  'agreement.c',
  'answer.c',
  'checks.c',
  'diagnosis.c',
  'measured_solve.c',
  'posed_contact.c',
  'reference.c',
  'reference_2d.c',
  'reference_3d.c',
  'reference_clusters.c',
  'reference_contact.c',
  'reference_limits.c',
  'reference_order.c',
  'reference_step.c',
  'reference_sweeps.c',
  'step_agreement.c',
  'verify.c',
)
# This one needs the command's libraries.
verification_sources = files('verification.c')
