// Keeps bodies out of walls in a step that has no continuous collision. Only this folder's sources include
// it.
#pragma once

#include "server/physics/contact_listener.hpp"

namespace kerf {

/// Puts each body that the step took over 3 cm into the wall back where its facts say that it departed.
void put_back_from(b2Body& wall, const BodyTable& table, const ContactListener& listener);

}  // namespace kerf
