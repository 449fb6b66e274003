# It links neither Box2D nor a match, as a client would not.
kerf_test(aiming kerf_aiming)
