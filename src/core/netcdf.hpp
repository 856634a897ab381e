#pragma once

#include <netcdf.h>

#include "core/on_demand.hpp"

// Include this in place of netcdf.h, and link on_demand::netcdf.
namespace shoal {

inline constexpr OnDemandLibrary netcdf{SHOAL_NETCDF_SONAME, "read and write netCDF files"};
SHOAL_ON_DEMAND(netcdf, nc_close);
SHOAL_ON_DEMAND(netcdf, nc_create);
SHOAL_ON_DEMAND(netcdf, nc_def_dim);
SHOAL_ON_DEMAND(netcdf, nc_def_grp);
SHOAL_ON_DEMAND(netcdf, nc_def_var);
SHOAL_ON_DEMAND(netcdf, nc_def_var_chunking);
SHOAL_ON_DEMAND(netcdf, nc_def_var_deflate);
SHOAL_ON_DEMAND(netcdf, nc_def_var_fill);
SHOAL_ON_DEMAND(netcdf, nc_free_string);
SHOAL_ON_DEMAND(netcdf, nc_get_att_double);
SHOAL_ON_DEMAND(netcdf, nc_get_att_string);
SHOAL_ON_DEMAND(netcdf, nc_get_att_text);
SHOAL_ON_DEMAND(netcdf, nc_get_vara_double);
SHOAL_ON_DEMAND(netcdf, nc_inq_att);
SHOAL_ON_DEMAND(netcdf, nc_inq_attlen);
SHOAL_ON_DEMAND(netcdf, nc_inq_dim);
SHOAL_ON_DEMAND(netcdf, nc_inq_dimid);
SHOAL_ON_DEMAND(netcdf, nc_inq_format);
SHOAL_ON_DEMAND(netcdf, nc_inq_nvars);
SHOAL_ON_DEMAND(netcdf, nc_inq_type);
SHOAL_ON_DEMAND(netcdf, nc_inq_var);
SHOAL_ON_DEMAND(netcdf, nc_inq_vardimid);
SHOAL_ON_DEMAND(netcdf, nc_inq_varid);
SHOAL_ON_DEMAND(netcdf, nc_inq_varndims);
SHOAL_ON_DEMAND(netcdf, nc_inq_vartype);
SHOAL_ON_DEMAND(netcdf, nc_open);
SHOAL_ON_DEMAND(netcdf, nc_put_att_double);
SHOAL_ON_DEMAND(netcdf, nc_put_att_schar);
SHOAL_ON_DEMAND(netcdf, nc_put_att_text);
SHOAL_ON_DEMAND(netcdf, nc_put_var1_double);
SHOAL_ON_DEMAND(netcdf, nc_put_var_double);
SHOAL_ON_DEMAND(netcdf, nc_put_var_string);
SHOAL_ON_DEMAND(netcdf, nc_put_vara);
SHOAL_ON_DEMAND(netcdf, nc_put_vara_double);
SHOAL_ON_DEMAND(netcdf, nc_put_vara_longlong);
SHOAL_ON_DEMAND(netcdf, nc_set_var_chunk_cache);
SHOAL_ON_DEMAND(netcdf, nc_strerror);

}  // namespace shoal
