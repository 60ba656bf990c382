carom-profile 1
work=network contacts=20 kernel=scalar schedule=colour threads=1 placement=none tile=0 sweeps=8 reuse=1 carom=0.1.0 cores=2 processor=AMD EPYC, family 25 model 1
work=pairs contacts=9 kernel=scalar schedule=stream threads=1 placement=none tile=0 sweeps=1 reuse=1 carom=0.1.0 cores=2 processor=AMD EPYC, family 25 model 1
