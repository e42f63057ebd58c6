//! Blows, projectiles and the dead.
//!
//! `behave` only notes whose attack falls. [`strike`](strike::strike) then finds each a victim or an arc,
//! [`fly`](projectiles::fly) moves the projectiles, and [`wound`](wound::wound) takes off the damage. Those whom that
//! kills become [corpses](corpses) in `turnover`.

pub(crate) mod aim;
mod ballistics;
pub(crate) mod corpses;
pub(crate) mod projectiles;
pub(crate) mod strike;
pub(crate) mod wound;
