/* Twelve of OpenCV's operations on a picture. OpenCV has no interface for C. */
#include <cstdio>
#include <cstdlib>
#include <opencv2/imgproc.hpp>

static const int repeats = 5;

int main()
{
	setenv("OPENCV_OPENCL_DEVICE", ":CPU:", true); /* by itself it takes only a GPU; the meter has the last word */
	cv::Mat noise(720, 1280, CV_8UC3);
	cv::randu(noise, 0, 256);
	/* By about 20 degrees. Its products are exact, or drivers would round a position to different sides of a step.
	 */
	const cv::Matx23d turn(0.9375, -0.34375, 164, 0.34375, 0.9375, -198);
	cv::UMat colour, grey, real, results[10];
	noise.copyTo(colour);
	for (int i = 0; i < repeats; i++) {
		cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
		grey.convertTo(real, CV_32F);
		cv::GaussianBlur(real, results[0], { 7, 7 }, 1.5);
		cv::Sobel(grey, results[1], CV_16S, 1, 0);
		cv::resize(colour, results[2], { 1920, 1080 });
		cv::medianBlur(grey, results[3], 3);
		cv::erode(grey, results[4], cv::Mat());
		cv::warpAffine(grey, results[5], turn, grey.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
		cv::bilateralFilter(grey, results[6], 5, 30, 3);
		cv::equalizeHist(grey, results[7]);
		cv::pyrDown(grey, results[8]);
		cv::integral(grey, results[9]);
	}
	for (const cv::UMat &result : results) {
		cv::Mat floats;
		result.getMat(cv::ACCESS_READ).convertTo(floats, CV_32F, 1.0 / 255);
		if (fwrite(floats.data, floats.elemSize(), floats.total(), stdout) != floats.total())
			return EXIT_FAILURE;
	}
}
