/* One file, told by its content: LAMMPS, XYZ or Siconos. Its size picks the options. */
#include "target.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct read_options options = {
        .radius = size % 3 ? 0.5 : NAN,
        .keeps_user_data = true,
        .has_frame = size % 2,
        .frame = (int)(size / 2 % 4) - 2,
        .columns = size % 7 ? NULL : "id,type,x,y,z,diameter,mass",
    };
    const uint64_t plain = try_reading(put_file("input", data, size, false), &options);
    if (plain && size % 5 == 0 && *data != 0x1f)
        require(try_reading(put_file("input", data, size, true), &options) == plain,
                "gzip changes nothing");
    return 0;
}
