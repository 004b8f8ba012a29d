// dlib's HOG face detector and its 68-point shape predictor, behind a C interface.
#include <dlib/image_processing.h>
#include <dlib/image_processing/frontal_face_detector.h>

extern "C" {
#include "face/dlib.h"
}

namespace {

struct models {
    dlib::frontal_face_detector detector;
    dlib::shape_predictor predictor;
};

const models &loaded() {
    static const models only = [] {
        models made{dlib::get_frontal_face_detector(), {}};
        dlib::deserialize(FL_LANDMARK_MODEL) >> made.predictor;
        return made;
    }();
    return only;
}

dlib::array2d<unsigned char> image_of(const uint8_t *pixels, int width, int height) {
    dlib::array2d<unsigned char> image(height, width);
    std::copy_n(pixels, static_cast<size_t>(width) * height, &image[0][0]);
    return image;
}

const char *load() try {
    loaded();
    return nullptr;
} catch (const std::exception &) {
    return "cannot read " FL_LANDMARK_MODEL "; install the package libdlib-data";
}

int find(const uint8_t *pixels, int width, int height, double threshold, fl_face_box *boxes,
         int most) try {
    thread_local auto detector = loaded().detector; // it keeps its scratch inside
    std::vector<dlib::rect_detection> found;
    detector(image_of(pixels, width, height), found, threshold);
    int count = std::min(static_cast<int>(found.size()), most);
    for (int k = 0; k < count; k++) {
        dlib::drectangle box = found[k].rect;
        boxes[k] = {box.left(), box.top(), box.width(), found[k].detection_confidence};
    }
    return count;
} catch (const std::exception &) {
    return -1;
}

int mark(const uint8_t *pixels, int width, int height, const fl_face_box *box, double *shape) try {
    dlib::rectangle frame =
        dlib::drectangle(box->left, box->top, box->left + box->side - 1, box->top + box->side - 1);
    dlib::full_object_detection points = loaded().predictor(image_of(pixels, width, height), frame);
    for (size_t k = 0; k < 68; k++) {
        shape[2 * k] = static_cast<double>(points.part(k).x());
        shape[2 * k + 1] = static_cast<double>(points.part(k).y());
    }
    return 0;
} catch (const std::exception &) {
    return -1;
}

} // namespace

extern "C" const fl_dlib facelab_dlib = {load, find, mark};
